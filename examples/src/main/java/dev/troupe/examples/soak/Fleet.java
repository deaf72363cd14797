package dev.troupe.examples.soak;

import dev.troupe.examples.web.JsonClient;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.Loopback;
import dev.troupe.fixtures.ScratchPostgres;
import dev.troupe.fixtures.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A scratch PostgreSQL and three shop nodes with small heaps, each behind proxies that can cut its links. */
final class Fleet implements AutoCloseable {
    static final int NODES = 3;
    static final int HEAP_MEGABYTES = 192;

    private static final Duration LONGEST_RECOVERY = Duration.ofSeconds(45);
    private static final List<String> JVM = List.of(
            "-Xmx" + HEAP_MEGABYTES + "m",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-Dshop.rememberIds=PT3M", // so that the table of ids can level off within the run
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
            "-Dorg.slf4j.simpleLogger.log.dev.troupe.workflow=error"); // the load fails steps on purpose

    record Node(
            String name,
            ChildJvm jvm,
            TcpProxy links,
            TcpProxy database,
            JsonClient api,
            Release release,
            AtomicBoolean leaving) {
        /** Sends a command of {@link ShopNode}, and blocks for its answer. It throws if the process has died. */
        String ask(String command) {
            jvm.send(command);
            return jvm.await(command + " ");
        }
    }

    final ScratchPostgres postgres = ScratchPostgres.start();

    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final URI payments;
    private final Path logs;
    private int started;

    Fleet(URI payments, Path logs) {
        this.payments = payments;
        this.logs = logs;
    }

    void start(int ordersToStock) {
        while (nodes.size() < NODES) {
            nodes.add(launch(nodes.isEmpty() ? ordersToStock : 0, Release.OLDER));
        }
    }

    /** Returns a node. Node 0 is never replaced, so that a leak has the whole run to show, and the older release too. */
    Node node(int index) {
        return nodes.get(index);
    }

    List<Node> nodes() {
        return List.copyOf(nodes);
    }

    /** Returns a number that changes whenever a node joins, leaves or loses its lease. */
    long membership() {
        return query("SELECT coalesce(sum(hashtext(id::text)), 0) FROM troupe_node");
    }

    /** Blocks until the three nodes are the cluster's only members, as they must be soon after any fault. */
    void awaitWhole() throws InterruptedException {
        String names = nodes.stream().map(node -> "'" + node.name() + "'").collect(Collectors.joining(", "));
        long start = System.nanoTime();
        while (count("troupe_node") != NODES
                || query("SELECT count(DISTINCT name) FROM troupe_member WHERE name IN (" + names + ")") != NODES) {
            if (System.nanoTime() - start > LONGEST_RECOVERY.toNanos()) {
                throw new IllegalStateException("The cluster is not just " + names + " after " + LONGEST_RECOVERY);
            }
            Thread.sleep(200);
        }
    }

    /** Kills a node, and starts the same release in its place. */
    void kill(int index) {
        replace(index, node(index).release());
    }

    /** Shuts a node down with SIGTERM, and starts a release in its place. */
    void deploy(int index, Release release) {
        Node node = node(index);
        node.leaving().set(true);
        node.jvm().terminate();
        node.jvm().awaitExit();
        replace(index, release);
    }

    private void replace(int index, Release release) {
        end(nodes.get(index));
        nodes.set(index, launch(0, release));
    }

    /** Declares a node dead while its own clock says that its lease runs, as if that clock had stood still. */
    void expel(Node node) {
        long expelled = query("""
                WITH gone AS (
                  DELETE FROM troupe_node WHERE id IN (SELECT node FROM troupe_member WHERE name = '%s') RETURNING id)
                SELECT count(*) FROM gone""".formatted(node.name()));
        if (expelled != 1) {
            throw new IllegalStateException(node.name() + " has not joined again since the last fault");
        }
    }

    long count(String rows) {
        return query("SELECT count(*) FROM " + rows);
    }

    private long query(String sql) {
        try (var connection = DriverManager.getConnection(postgres.url());
                var statement = connection.createStatement();
                var result = statement.executeQuery(sql)) {
            result.next();
            return result.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException("Could not read the scratch database", e);
        }
    }

    private Node launch(int ordersToStock, Release release) {
        String name = "shop-" + ++started;
        InetSocketAddress listen = Loopback.freeAddress();
        TcpProxy links = TcpProxy.to(listen);
        TcpProxy database = TcpProxy.to(postgres.url());
        // A replacement starts under load and lives for minutes, so the optimizing compiler would only slow it down.
        String compiler = "-XX:TieredStopAtLevel=" + (started <= NODES ? 4 : 1);
        ChildJvm jvm = ChildJvm.start(
                Stream.concat(JVM.stream(), Stream.of(compiler)).toList(),
                ShopNode.class,
                name,
                database.reroute(postgres.url()),
                payments.toString(),
                Integer.toString(listen.getPort()),
                Integer.toString(links.address().getPort()),
                Integer.toString(ordersToStock),
                release.name());
        var api = new JsonClient(URI.create(jvm.await("serving ")));
        return new Node(name, jvm, links, database, api, release, new AtomicBoolean());
    }

    private void end(Node node) {
        node.jvm().close();
        node.links().close();
        node.database().close();
        node.api().close();
        try {
            Files.write(logs.resolve(node.name() + ".log"), node.jvm().lines());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (postgres) {
            nodes.forEach(this::end);
        }
    }
}
