package dev.troupe.durable.runtime;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.client.Router;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.turn.OutgoingMessage;
import dev.troupe.durable.type.EntityDefinition;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The types that run on one node, and the way from an address to its entity. Any thread may call it. */
final class TypeRegistry implements Router {
    private final Map<String, EntityHost> hosts = new ConcurrentHashMap<>(); // written under this lock
    private final BooleanSupplier closed;
    private final BooleanSupplier takesMail;
    private final Supplier<Intake> intake;
    private volatile @Nullable Placement placement;

    /**
     * Creates a registry with no type and no placement.
     *
     * @param takesMail false before background work may start, and once the node is closing
     */
    TypeRegistry(BooleanSupplier closed, BooleanSupplier takesMail, Supplier<Intake> intake) {
        this.intake = intake;
        this.closed = closed;
        this.takesMail = takesMail;
    }

    void placeBy(Placement chosen) {
        placement = chosen;
    }

    /** Returns nothing while the node is being opened. */
    Optional<Placement> placementIfAny() {
        return Optional.ofNullable(placement);
    }

    @Override
    public Placement placement() {
        return requireNonNull(placement);
    }

    /** Runs a type here, unless that very type runs already. The supplier may throw to refuse it. */
    void register(EntityDefinition type, Supplier<EntityHost> newHost) {
        EntityHost added;
        synchronized (this) {
            EntityHost known = hosts.get(type.name());
            if (known != null && known.type.equals(type)) {
                return;
            } else if (known != null) {
                throw new IllegalArgumentException("Another entity type is registered as " + type.name());
            }
            added = newHost.get();
            hosts.put(type.name(), added);
        }
        added.indexes.declare();
        placement().registered(added);
    }

    /** Returns a live view of the hosts. */
    Collection<EntityHost> hosts() {
        return hosts.values();
    }

    /** Returns the hosts, with any that was being registered when closing began. */
    synchronized List<EntityHost> lastHosts() {
        return List.copyOf(hosts.values());
    }

    /** Has every type look for its stored mail and timers. */
    void rescan() {
        hosts.values().forEach(host -> {
            host.pending.rescan();
            host.indexes.check();
        });
    }

    /** Stores again which indexes this node keeps, since it has a new incarnation. */
    void declareIndexes() {
        hosts.values().forEach(host -> host.indexes.declare());
    }

    /** Wakes the receiver of a message that this node has stored. The writer calls it. */
    void stored(OutgoingMessage message, long commit, int ordinal) {
        Address to = message.to();
        EntityHost host = hosts.get(to.type());
        if (host == null || !host.shards.owns(to.shard())) {
            wake(to, commit);
        } else if (takesMail.getAsBoolean()) {
            host.wakeUps.stored(message, commit, ordinal);
        } else {
            host.wakeUps.wake(to.id(), commit); // it is handled only if an ask comes after it
        }
    }

    @Override
    public @Nullable Codec<Object> hostedMessages(String type) {
        EntityHost host = hosts.get(type);
        return host == null ? null : host.messages();
    }

    @Override
    public Intake intake() {
        return intake.get();
    }

    @Override
    public boolean isClosed() {
        return closed.getAsBoolean();
    }
}
