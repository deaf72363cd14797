package dev.troupe.cluster.remote;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.spi.Address;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An entity, on whichever node owns its shard.
 *
 * @param <T> the messages
 */
public class ShardedPid<T> extends RoutedPid<T> {
    private final Address address;
    private final Format format;
    private final Lane lane;

    /** Creates the address. */
    public ShardedPid(Exchange exchange, Address address, Format format) {
        super(exchange);
        this.address = address;
        this.format = format;
        this.lane = exchange.lanes().to(address.type(), address.shard());
    }

    /** Returns the entity's type and id. */
    public final Address address() {
        return address;
    }

    /**
     * Sends an ask that this node's closing shard will not run back to its sender, which sends it to the next owner. Hand
     * back the newest ask first.
     *
     * @return a condition that holds once the sender has it
     */
    public final BooleanSupplier handBack(LaneEndpoint shard, Envelope ask) {
        if (ask instanceof RemoteAsk remote) {
            return remote.handBack();
        }
        lane.handedBack(shard, this, ask);
        return () -> true;
    }

    /** Blocks until the owner has accepted the asks that a stored tell is about to follow, or returns false (G2). */
    public final boolean awaitAsksBeforeTell(ThreadContext context) {
        if (!exchange.asyncAsks().beforeTell(address, context)) {
            return true;
        }
        var open = new ArrayDeque<EncodedEnvelope>();
        lane.collect(mail -> mail.to.equals(this) && exchange.asyncAsks().isFollowedByTell(mail.envelope), open);
        return mailContext().await("an earlier ask to arrive", Lane.STALL_NANOS, EncodedEnvelope.whenSettled(open))
                == Wait.Outcome.OVER;
    }

    @Override
    public final Object typeKey() {
        return address.type();
    }

    @Override
    public int backlog() {
        return lane.backlog(address.id());
    }

    @Override
    protected final Lane lane() {
        return lane;
    }

    @Override
    protected final String key() {
        return address.id();
    }

    @Override
    protected final Format format() {
        return format;
    }

    @Override
    public final String path() {
        return address.path();
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof ShardedPid<?> that && address.equals(that.address);
    }

    @Override
    public final int hashCode() {
        return address.hashCode();
    }
}
