package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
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

    /** Asks its node whether it has stopped, and blocks for the answer. Returns false if none comes in time. */
    public boolean hasStopped(long timeoutNanos) {
        Thread caller = Thread.currentThread();
        ControlAsk.Pending probe =
                request(Packet.Intent.PROBE, _ -> mailContext().unpark(caller));
        mailContext().await("node " + node, timeoutNanos, probe::isDone);
        probe.withdraw();
        Ask.Failed failure = probe.failure();
        return failure == null || failure.reason() == AskException.Reason.STOPPED || isClosed();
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
        return SharedTopics.isKey(key) ? WITHOUT_WAITING : 0; // a node's subscribers are never reported as full
    }

    @Override
    void stoppedForGood() {
        stopped = true;
    }

    @Override
    public boolean isClosed() {
        return stopped || exchange.incarnations().isGone(node);
    }

    @Override
    protected Lane lane() {
        return exchange.lanes().to(node);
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
