package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.ThreadContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An actor or a topic on one incarnation of another node.
 *
 * @param <T> the messages
 */
public final class RemotePid<T> extends RoutedPid<T> {
    private final long node;
    private final String key;
    private final Supplier<String> path;
    private final Format format;
    private volatile boolean stopped;

    RemotePid(Exchange exchange, long node, String key, Supplier<String> path, Format format) {
        super(exchange);
        this.node = node;
        this.key = key;
        this.path = path;
        this.format = format;
    }

    /** Returns the incarnation that it lives on. */
    public long node() {
        return node;
    }

    /** Asks its node whether it has stopped. The future never completes while that node is out of reach. */
    public CompletableFuture<Boolean> probe() {
        var stoppedThere = new CompletableFuture<Boolean>();
        var probe = request(Packet.Intent.PROBE, cause -> stoppedThere.complete(cause == null || isClosed()));
        var _ = stoppedThere.whenComplete((_, _) -> probe.withdraw());
        return stoppedThere;
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        if (stopped) {
            giveUp(envelope, DeadLetter.Reason.STOPPED, null);
            return false;
        }
        return super.deliver(envelope, maxWaitNanos, context);
    }

    @Override
    public long noWait() {
        return Exports.isTopic(key) ? WITHOUT_WAITING : 0; // a node's subscribers are never reported as full
    }

    @Override
    void stoppedForGood() {
        stopped = true;
    }

    @Override
    public boolean isClosed() {
        return stopped || exchange.isGone(node);
    }

    @Override
    protected Lane lane() {
        return exchange.laneTo(node);
    }

    @Override
    protected String key() {
        return key;
    }

    @Override
    protected Format format() {
        return format;
    }

    @Override
    public String path() {
        return path.get();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemotePid<?> that && node == that.node && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(node) + key.hashCode();
    }
}
