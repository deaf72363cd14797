package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.spi.MemoryNetwork;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.Store;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.testkit.simulate.ForwardingDatabase;
import dev.troupe.testkit.simulate.MemoryDatabase;
import java.net.SocketAddress;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cluster in memory, for ordinary tests of an application that takes a {@code Cluster}. It needs no PostgreSQL and opens no
 * socket, and all else is real. It needs {@code troupe-cluster}. For faults, use a {@link SimulatedCluster}.
 *
 * <!-- given: sealed interface RoomMsg {} record Say(String text) implements RoomMsg {} Props<RoomMsg> ROOM -->
 * {@snippet :
 * try (var memory = TestCluster.create();
 *         var host = TestKit.create();
 *         var front = TestKit.create()) {
 *     memory.join(host.system()).entities("room", RoomMsg.class, id -> ROOM);
 *     memory.join(front.system()).entities("room", RoomMsg.class).get("lobby").tell(new Say("hello"));
 * }
 * }
 *
 * <p>An {@link ActorTest} that needs only one node may take a {@code Cluster} as a parameter instead.
 */
@SuppressWarnings("exports") // a transitive requirement would make every user compile against the cluster module
public final class TestCluster implements AutoCloseable {
    static {
        exportInternals();
    }

    private final MemoryNetwork network = new MemoryNetwork((_, _) -> 0);
    private final AtomicInteger addresses = new AtomicInteger();
    private final MemoryDatabase memory;

    // Guarded by this.
    private int users;
    private boolean closed;

    private TestCluster(InstantSource clock) {
        memory = new MemoryDatabase(Sqlite.sharedInMemory(clock::millis), LockSupport::parkNanos);
    }

    static void exportInternals() {
        TestKit.initialize("dev.troupe.durable.spi.DurableTestKitExports");
        TestKit.initialize("dev.troupe.cluster.spi.ClusterTestKitExports");
    }

    /** {@return a cluster with an empty store and no node} */
    public static TestCluster create() {
        return new TestCluster(InstantSource.system());
    }

    /**
     * Makes a cluster of one node, whose store ends with the system. It suits a {@code Cluster} bean in a test's configuration.
     *
     * @param system the node's actor system
     * @return its membership
     */
    public static Cluster alone(ActorSystem system) {
        Clock clock = SystemRuntime.of(system).mailContext().scheduler().timeouts();
        try (var cluster = new TestCluster(clock::now)) {
            return cluster.join(system);
        }
    }

    /**
     * Joins with the default settings, and blocks until the node is a member.
     *
     * @param system the node's actor system, with which it closes
     * @return its membership
     * @throws IllegalStateException if this has been closed
     */
    public Cluster join(ActorSystem system) {
        return Cluster.builder(system, store(), newAddress()).closeOnExit(false).join();
    }

    /** {@return the store, for an application that calls {@code Cluster.join} itself} */
    public Store store() {
        return new StoreLocation("a cluster's store in memory", _ -> open());
    }

    /** {@return an address on the network in memory, for an application that calls {@code Cluster.join} itself} */
    public SocketAddress newAddress() {
        return network.address("node-" + addresses.incrementAndGet());
    }

    private synchronized Database open() {
        if (closed) {
            throw new IllegalStateException("The test cluster is closed");
        }
        users++;
        return new ForwardingDatabase(memory, () -> false) {
            @Override
            protected <R extends @Nullable Object> R access(Supplier<R> work) {
                return work.get();
            }

            @Override
            public void close() {
                release();
            }
        };
    }

    private synchronized void release() {
        if (--users == 0 && closed) {
            memory.close();
        }
    }

    /** Refuses further nodes, and frees the store once the last node has left. */
    @Override
    public synchronized void close() {
        if (!closed && users == 0) {
            memory.close();
        }
        closed = true;
    }
}
