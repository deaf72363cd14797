package dev.troupe.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Topic;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.node.ClusterNode;
import dev.troupe.cluster.node.ClusterSettings;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.durable.StoreException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One node of a cluster: all the actor systems that have joined one PostgreSQL store. Any thread may call any method.
 *
 * <p>A {@link Pid} or a {@code Reply} works from any node (C1). What crosses the network must be made of the types that
 * durable actors can store, and take at most 4 MiB; otherwise sending it throws {@link IllegalArgumentException}. Nodes
 * authenticate each other and encrypt (C4).
 *
 * <p>The methods that register or bind throw {@link IllegalStateException} once the node has left.
 */
public final class Cluster implements AutoCloseable {
    private final ClusterNode node;

    private Cluster(ClusterNode node) {
        this.node = node;
    }

    /**
     * Joins with the default settings, and blocks until this node is a member. The cluster closes with the system.
     *
     * @param store a PostgreSQL store, in which the cluster makes its own tables
     * @param listen a TCP address, where port 0 picks a free port, or a Unix socket
     * @throws StoreException if the store cannot be reached, or a {@link Durable#open} holds it (D7)
     * @throws java.io.UncheckedIOException if it cannot listen
     * @throws IllegalArgumentException if the store is SQLite
     */
    public static Cluster join(ActorSystem system, Store store, SocketAddress listen) {
        return builder(system, store, listen).join();
    }

    /** Returns a builder for a node with other settings. See {@link #join}. */
    public static Builder builder(ActorSystem system, Store store, SocketAddress listen) {
        return new Builder(system, store, listen);
    }

    /**
     * Returns the durable entities, spread over the nodes (C2, C3). Registering a type with it makes this node one of
     * that type's hosts; {@link Durable#client} does not. Closing it closes the cluster.
     */
    public Durable durable() {
        return node.durable();
    }

    /**
     * Hosts a type of entities that keep their state in memory. Each lives on one of the hosts, and starts afresh when
     * its shard moves. An id has 1 to 255 characters. It blocks briefly, until the other nodes can know of this host.
     *
     * @param byId gives the props of an entity that is about to start; it may run on a network thread, so keep it quick
     * @throws IllegalArgumentException if the name is malformed or taken, or the messages cannot be encoded
     */
    public <T> Entities<T> entities(String type, Class<T> messages, Function<String, Props<T>> byId) {
        return node.host(type, messages, byId);
    }

    /** Returns the entities of a type without hosting any. While no node hosts it, its mail becomes dead letters. */
    public <T> Entities<T> entities(String type, Class<T> messages) {
        return node.reach(type, messages);
    }

    /**
     * Returns the topic that has this name on every node. A subscription lasts as long as the node through which it was
     * made. A copy for a full subscriber, or for a node that is 16 MiB behind, is a dead letter.
     *
     * @param name 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if the name is malformed, or this node has the topic with another message class
     */
    public <T> Topic<T> topic(String name, Class<T> messages) {
        return node.topic(name, messages);
    }

    /**
     * Gives an actor a name on all nodes, until it stops, its node leaves or dies, or it is unbound. It blocks for the
     * database.
     *
     * @param name 1 to 255 characters of any text
     * @return false if another live actor holds the name
     * @throws StoreException if the database is out of reach; binding again is safe
     */
    public <T> boolean bind(String name, Class<T> messages, Pid<T> pid) {
        return node.registry().bind(name, messages, pid);
    }

    /**
     * Returns the actor that holds a name. It blocks for the database, so keep the result, and watch it.
     *
     * @throws IllegalArgumentException if the name was bound with another message class
     * @throws StoreException if the database is out of reach
     */
    public <T> Optional<Pid<T>> lookup(String name, Class<T> messages) {
        return node.registry().lookup(name, messages);
    }

    /**
     * Frees a name if this very actor holds it, and returns whether it did. It blocks for the database.
     *
     * @throws StoreException if the database is out of reach; unbinding again is safe
     */
    public boolean unbind(String name, Pid<?> pid) {
        return node.registry().unbind(name, pid);
    }

    /** Returns this node's id. It changes if the node is declared dead and joins again. */
    public long nodeId() {
        return node.status().id();
    }

    /** Returns where other nodes dial this one, with the real port. */
    public SocketAddress address() {
        return node.address();
    }

    /** Returns whether this node is a member, holds its lease and is not leaving. It suits a readiness probe. */
    public boolean isReady() {
        return node.isReady();
    }

    /** Returns the members, oldest first and this one among them, as last read: usually within half a second. */
    public List<NodeInfo> nodes() {
        return node.status().nodes();
    }

    /** Returns the owner's id for each of a type's 256 shards, as last read. A shard that has none is left out. */
    public Map<Integer, Long> shards(String type) {
        return node.status().owners(type);
    }

    /**
     * Calls a listener with a {@link ClusterEvent.NodeJoined} for each present member, and then with every change, one at
     * a time on a virtual thread. It may block.
     */
    public Subscription subscribe(Consumer<? super ClusterEvent> listener) {
        return node.subscribe(Objects.requireNonNull(listener, "The listener is null"))::run;
    }

    /**
     * Changes what {@link Builder#closeOnExit} has set. A framework that closes the system in its own order turns it off.
     *
     * @param close whether SIGTERM or {@code System.exit} closes the actor system
     */
    public void closeOnExit(boolean close) {
        node.closeOnExit(close);
    }

    /**
     * Hands this node's shards to the other hosts and leaves (C3). It blocks until then, except in an actor,
     * where it only begins. The system's other actors keep running.
     */
    @Override
    public void close() {
        node.close();
    }

    @Override
    public String toString() {
        return "Cluster[node " + nodeId() + " at " + Addresses.format(address()) + "]";
    }

    /** Ends the calls to a listener. */
    public interface Subscription extends AutoCloseable {
        @Override
        void close();
    }

    /** The settings of a node. */
    public static final class Builder {
        private static final Duration SHORTEST_LEASE = Duration.ofSeconds(1);
        private static final Duration LONGEST = Duration.ofHours(1);

        private final ActorSystem system;
        private final Store store;
        private final SocketAddress listen;
        private @Nullable SocketAddress advertise;
        private Duration lease = Duration.ofSeconds(6);
        private Duration handoffTimeout = Duration.ofSeconds(15);
        private boolean closeOnExit = true;

        private Builder(ActorSystem system, Store store, SocketAddress listen) {
            this.system = Objects.requireNonNull(system, "The system is null");
            this.store = Objects.requireNonNull(store, "The store is null");
            this.listen = checked(listen);
        }

        /**
         * Sets where other nodes dial this one. Port 0 stands for the port that it listens on. By default it is the
         * listen address, with this host's own address in place of the wildcard.
         */
        public Builder advertise(SocketAddress address) {
            advertise = checked(address);
            return this;
        }

        /**
         * Sets how long this node may be silent before it is declared dead: 6 seconds by default, and from a second to an
         * hour. Its entities resume elsewhere about that long after a kill.
         */
        public Builder lease(Duration length) {
            lease = within(length, SHORTEST_LEASE, "lease");
            return this;
        }

        /**
         * Sets how long a node that leaves waits for its entities to finish their mail, before it stops them ahead of it:
         * 15 seconds by default, and at most an hour.
         */
        public Builder handoffTimeout(Duration timeout) {
            handoffTimeout = within(timeout, Duration.ZERO, "handoffTimeout");
            return this;
        }

        /**
         * Sets whether SIGTERM or {@code System.exit} closes the actor system, and so leaves cleanly: on by default. Turn
         * it off if something else closes the system, after a web server for example.
         */
        public Builder closeOnExit(boolean close) {
            closeOnExit = close;
            return this;
        }

        /** Joins. See {@link Cluster#join}. */
        public Cluster join() {
            var settings = new ClusterSettings(listen, advertise, lease, handoffTimeout, closeOnExit);
            return new Cluster(ClusterNode.join(SystemRuntime.of(system), store, settings));
        }

        private static SocketAddress checked(SocketAddress address) {
            Addresses.format(Objects.requireNonNull(address, "The address is null"));
            return address;
        }

        private static Duration within(Duration value, Duration least, String setting) {
            if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
                throw new IllegalArgumentException(
                        setting + " must be from " + least + " to " + LONGEST + ", but got " + value);
            }
            return value;
        }
    }
}
