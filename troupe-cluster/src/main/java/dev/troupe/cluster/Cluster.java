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
 * <p>A node hosts {@linkplain #durable durable} and {@linkplain #entities(String, Class, Function) plain} entities,
 * which spread over the nodes that host their type. It also shares {@linkplain #topic topics} and {@linkplain #bind
 * names}.
 *
 * <!-- given: sealed interface AccountMsg {} record Deposit(long amount, Reply<Long> reply) implements AccountMsg {} EntityType<AccountMsg> ACCOUNT -->
 * {@snippet :
 * var system = ActorSystem.create("bank");
 * var store = Store.postgres("jdbc:postgresql://db/bank?user=bank&password=secret");
 * var cluster = Cluster.join(system, store, new InetSocketAddress(7400));
 *
 * DurableEntities<AccountMsg> accounts = cluster.durable().entities(ACCOUNT);
 * long balance = accounts.get("a-17").withId("deposit-1").ask(reply -> new Deposit(100, reply));
 * }
 *
 * <p>A {@link Pid} or a {@code Reply} works from any node (<a href="{@docRoot}/index.html#C1">C1</a>). What crosses the
 * network must be made of the types that durable actors can store, and take at most 4 MiB; otherwise sending it throws
 * {@link IllegalArgumentException}. Nodes authenticate each other and encrypt
 * (<a href="{@docRoot}/index.html#C4">C4</a>). Two releases of an application can share a cluster
 * (<a href="{@docRoot}/index.html#C5">C5</a>).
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
     * @param system the actor system, which becomes the node
     * @param store a PostgreSQL store, in which the cluster makes its own tables
     * @param listen a TCP address, where port 0 picks a free port, or a Unix socket
     * @return the node
     * @throws StoreException if the store cannot be reached, or a {@link Durable#open} holds it
     *     (<a href="{@docRoot}/index.html#D7">D7</a>)
     * @throws java.io.UncheckedIOException if it cannot listen
     * @throws IllegalArgumentException if the store is SQLite
     */
    public static Cluster join(ActorSystem system, Store store, SocketAddress listen) {
        return builder(system, store, listen).join();
    }

    /**
     * Returns a builder for a node with other settings. See {@link #join}.
     *
     * @param system the actor system, which becomes the node
     * @param store a PostgreSQL store
     * @param listen where to listen
     * @return a builder with the default settings
     */
    public static Builder builder(ActorSystem system, Store store, SocketAddress listen) {
        return new Builder(system, store, listen);
    }

    /**
     * Returns the durable entities, spread over the nodes (<a href="{@docRoot}/index.html#C2">C2</a>,
     * <a href="{@docRoot}/index.html#C3">C3</a>). Registering a type with it makes this node one of that type's hosts;
     * {@link Durable#client} does not. Closing it closes the cluster.
     *
     * @return the same object at each call
     */
    public Durable durable() {
        return node.durable();
    }

    /**
     * Hosts a type of entities that keep their state in memory. Each lives on one of the hosts, and starts afresh when
     * its shard moves. An id has 1 to 255 characters. It blocks briefly, until the other nodes can know of this host.
     *
     * @param <T> the messages
     * @param type the type's name, the same on every node
     * @param messages the class of the messages
     * @param byId gives the props of an entity that is about to start; it may run on a network thread, so keep it quick
     * @return the entities, on whichever nodes they run
     * @throws IllegalArgumentException if the name is malformed or taken, also by {@link ActorSystem#entities}, or the
     *     messages cannot be encoded
     */
    public <T> Entities<T> entities(String type, Class<T> messages, Function<String, Props<T>> byId) {
        return node.host(type, messages, byId);
    }

    /**
     * Returns the entities of a type without hosting any. While no node hosts it, its mail becomes dead letters.
     *
     * @param <T> the messages
     * @param type the type's name
     * @param messages the class of the messages
     * @return the entities
     * @throws IllegalArgumentException if the name is malformed or taken by {@link ActorSystem#entities}, or the
     *     messages cannot be encoded
     */
    public <T> Entities<T> entities(String type, Class<T> messages) {
        return node.reach(type, messages);
    }

    /**
     * Returns the topic that has this name on every node. A subscription lasts as long as the node through which it was
     * made. A copy for a full subscriber, or for a node that is 16 MiB behind, is a dead letter.
     *
     * @param <T> the messages
     * @param name 1 to 255 characters of any Unicode text
     * @param messages the class of the messages
     * @return the topic, which is made on first use
     * @throws IllegalArgumentException if the name is malformed or taken by {@link ActorSystem#topic}, or this node has
     *     the topic with another message class
     */
    public <T> Topic<T> topic(String name, Class<T> messages) {
        return node.topic(name, messages);
    }

    /**
     * Gives an actor a name on all nodes, until it stops, its node leaves or dies, or it is unbound. It blocks for the
     * database.
     *
     * @param <T> the messages
     * @param name 1 to 255 characters of any text
     * @param messages the class under which other nodes look it up and send to it
     * @param pid the actor
     * @return false if another live actor holds the name
     * @throws StoreException if the database is out of reach; binding again is safe
     */
    public <T> boolean bind(String name, Class<T> messages, Pid<T> pid) {
        return node.registry().bind(name, messages, pid);
    }

    /**
     * Returns the actor that holds a name. It blocks for the database, so keep the result, and watch it.
     *
     * @param <T> the messages
     * @param name the name
     * @param messages the class that it was bound with
     * @return the actor, or nothing if no live actor holds the name
     * @throws IllegalArgumentException if the name was bound with another message class
     * @throws StoreException if the database is out of reach
     */
    public <T> Optional<Pid<T>> lookup(String name, Class<T> messages) {
        return node.registry().lookup(name, messages);
    }

    /**
     * Frees a name if this very actor holds it. It blocks for the database.
     *
     * @param name the name
     * @param pid the actor
     * @return false if the name was free or another actor holds it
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

    /**
     * Returns the owner's id for each of a type's 256 shards, as last read. A shard that has none is left out.
     *
     * @param type the name of a plain or durable entity type, or of a workflow
     * @return an unmodifiable map, sorted by shard
     */
    public Map<Integer, Long> shards(String type) {
        return node.status().owners(type);
    }

    /**
     * Calls a listener with a {@link ClusterEvent.NodeJoined} for each present member, and then with every change, one
     * at a time on a virtual thread. It may block.
     *
     * @param listener gets the events; what it throws is logged
     * @return what ends the calls
     */
    public Subscription subscribe(Consumer<? super ClusterEvent> listener) {
        return node.subscribe(Objects.requireNonNull(listener, "The listener is null"))::run;
    }

    /**
     * Changes what {@link Builder#closeOnExit} has set. A framework that closes the system in its own order turns it
     * off.
     *
     * @param close whether SIGTERM or {@code System.exit} closes the actor system
     */
    public void closeOnExit(boolean close) {
        node.closeOnExit(close);
    }

    /**
     * Hands this node's shards to the other hosts and leaves (<a href="{@docRoot}/index.html#C3">C3</a>). It blocks
     * until then, except in an actor, where it only begins. The system's other actors keep running.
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
         *
         * @param address a TCP address, whose host name is looked up at each dial, or a Unix socket
         * @return this builder
         */
        public Builder advertise(SocketAddress address) {
            advertise = checked(address);
            return this;
        }

        /**
         * Sets how long this node may be silent before it is declared dead: 6 seconds by default, and from a second to an
         * hour. Its entities resume elsewhere about that long after a kill.
         *
         * @param length longer than any garbage collection or database stall that you expect
         * @return this builder
         * @throws IllegalArgumentException if it is out of range
         */
        public Builder lease(Duration length) {
            lease = within(length, SHORTEST_LEASE, "lease");
            return this;
        }

        /**
         * Sets how long a node that leaves waits for its entities to finish their mail, before it stops them ahead of it:
         * 15 seconds by default, and at most an hour.
         *
         * @param timeout zero stops busy entities at once
         * @return this builder
         * @throws IllegalArgumentException if it is out of range
         */
        public Builder handoffTimeout(Duration timeout) {
            handoffTimeout = within(timeout, Duration.ZERO, "handoffTimeout");
            return this;
        }

        /**
         * Sets whether SIGTERM or {@code System.exit} closes the actor system, and so leaves cleanly: on by default. Turn
         * it off if something else closes the system, after a web server for example.
         *
         * @param close whether to add a shutdown hook
         * @return this builder
         */
        public Builder closeOnExit(boolean close) {
            closeOnExit = close;
            return this;
        }

        /**
         * Joins. See {@link Cluster#join}.
         *
         * @return the node
         */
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
