package dev.troupe.cluster.remote;

import dev.troupe.durable.store.Address;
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
        this.lane = exchange.laneTo(address.type(), address.shard());
    }

    Address address() {
        return address;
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
