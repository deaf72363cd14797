package dev.troupe.cluster.testing;

import static dev.troupe.cluster.testing.Eventually.eventually;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.shard.RendezvousHashing;
import dev.troupe.durable.Store;
import dev.troupe.durable.spi.Address;
import dev.troupe.fixtures.Loopback;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes in this JVM, on a schema of their own. Their leases are long, so that a busy machine ends none. */
public final class Nodes implements AutoCloseable {
    public static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public record Node(ActorSystem system, Cluster cluster) {
        public long id() {
            return cluster.nodeId();
        }

        /** Returns ids of entities that this node owns. */
        public Stream<String> ownIds(String type) {
            return ownIds(cluster.shards(type));
        }

        public Stream<String> ownIds(Map<Integer, Long> owners) {
            return IntStream.range(0, 100_000)
                    .mapToObj(i -> "id-" + i)
                    .filter(id -> owners.getOrDefault(Address.shardOf(id), 0L) == id());
        }

        public String ownId(String type) {
            return ownIds(type).findFirst().orElseThrow();
        }
    }

    /** A node that the younger ones reach through a proxy. */
    public record Proxied(Node node, TcpProxy link) {}

    private final TestPostgres schema = TestPostgres.schema();
    private final List<ActorSystem> systems = new ArrayList<>();
    private final List<TcpProxy> proxies = new ArrayList<>();

    public String url() {
        return schema.url();
    }

    public ActorSystem system() {
        var system = ActorSystem.builder("n" + systems.size())
                .closeTimeout(Duration.ofSeconds(1))
                .build();
        systems.add(system);
        return system;
    }

    public Node join() {
        return join(url(), ANY_PORT, UnaryOperator.identity());
    }

    public Node join(String url, SocketAddress listen, UnaryOperator<Cluster.Builder> settings) {
        var system = system();
        var builder = Cluster.builder(system, Store.postgres(url), listen).lease(Duration.ofMinutes(1));
        var node = new Node(system, settings.apply(builder).join());
        eventually().until(() -> node.cluster.nodes().stream().allMatch(other -> other.reachable()));
        return node;
    }

    public Proxied joinBehindProxy() {
        InetSocketAddress listen = Loopback.freeAddress();
        TcpProxy link = keep(TcpProxy.to(listen));
        return new Proxied(join(url(), listen, builder -> builder.advertise(link.address())), link);
    }

    public TcpProxy keep(TcpProxy proxy) {
        proxies.add(proxy);
        return proxy;
    }

    /** Does to a node what the others do when its lease has run out. */
    public void declareDead(Node node) throws SQLException {
        execute("DELETE FROM troupe_node WHERE id = " + node.id());
    }

    /** Runs SQL, and returns how many rows it has changed. */
    public int execute(String sql) throws SQLException {
        try (var connection = DriverManager.getConnection(url());
                var statement = connection.createStatement()) {
            return statement.executeUpdate(sql);
        }
    }

    /** Waits until exactly these hosts own all shards of a type, and each of them knows it. */
    public static void awaitBalance(String type, Node... hosts) {
        eventually().until(() -> {
            var wanted = placement(type, Stream.of(hosts).map(Node::id).collect(Collectors.toSet()));
            return Stream.of(hosts).allMatch(host -> host.cluster.shards(type).equals(wanted));
        });
    }

    public static Map<Integer, Long> placement(String type, Set<Long> hosts) {
        return IntStream.range(0, Address.SHARDS)
                .boxed()
                .collect(Collectors.toMap(shard -> shard, shard -> RendezvousHashing.choose(type, shard, hosts)));
    }

    @Override
    public void close() {
        proxies.forEach(TcpProxy::heal);
        try (var closers = Executors.newVirtualThreadPerTaskExecutor()) {
            systems.forEach(system -> closers.execute(system::close));
        }
        proxies.forEach(TcpProxy::close);
        schema.close();
    }
}
