package dev.troupe.examples.soak;

import dev.troupe.examples.orders.Supply;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.fixtures.TcpProxy;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Strikes the fleet. Each round has every kind of fault once, in an order that the seed picks. */
final class Faults {
    private static final int PROBES = 12;
    private static final int RUSH = 1500;
    private static final Duration IN_THE_DARK = Duration.ofMillis(500); // for a node to handle the reads
    private static final Duration LONG_OUTAGE = Duration.ofSeconds(45);
    private static final Duration LONG_LOCK = Duration.ofSeconds(12); // two leases
    private static final Set<String> LEASE_TABLES = Set.of("troupe_node", "troupe_member", "troupe_receipt");

    enum Kind {
        KILL,
        SHUT_DOWN,
        PAUSE,
        EXPEL,
        CUT_LINKS,
        CUT_DATABASE,
        RESTART_DATABASE,
        OVERLOAD,
        VACUUM,
        ANALYZE,
        LOCK_TABLE,
        HOLD_SNAPSHOT,
        LONG_OUTAGE
    }

    private final Fleet fleet;
    private final Traffic traffic;
    private final Maintenance maintenance;
    private final List<Kind> kinds;
    private final Random random;
    private final Consumer<String> violations;
    private final List<Kind> round = new ArrayList<>();
    private int probeWrites;

    Faults(
            Fleet fleet,
            Traffic traffic,
            Maintenance maintenance,
            List<Kind> kinds,
            long seed,
            Consumer<String> violations) {
        this.fleet = fleet;
        this.traffic = traffic;
        this.maintenance = maintenance;
        this.kinds = kinds;
        this.random = new Random(seed);
        this.violations = violations;
    }

    /** Strikes, mends what it broke, and returns what it did. */
    Kind strike() throws IOException, InterruptedException, ExecutionException, SQLException {
        if (round.isEmpty()) {
            round.addAll(kinds);
            Collections.shuffle(round, random);
        }
        Kind kind = round.removeLast();
        int mortal = 1 + random.nextInt(Fleet.NODES - 1);
        int anyone = random.nextInt(Fleet.NODES);
        Duration length = Duration.ofMillis(random.nextInt(12_000)); // up to two leases
        boolean heads = random.nextBoolean();
        switch (kind) {
            case KILL -> fleet.replace(mortal);
            case SHUT_DOWN -> {
                fleet.node(mortal).jvm().terminate();
                fleet.node(mortal).jvm().awaitExit();
                fleet.replace(mortal);
            }
            case PAUSE ->
                isolate(anyone, node -> node.jvm().pause(), node -> node.jvm().resume());
            case EXPEL -> isolate(anyone, fleet::expel, _ -> {});
            case CUT_LINKS -> cut(fleet.node(anyone).links(), heads, length);
            case CUT_DATABASE -> cut(fleet.node(anyone).database(), heads, length);
            case RESTART_DATABASE -> {
                fleet.postgres.crash();
                Thread.sleep(length);
                fleet.postgres.resume();
            }
            case OVERLOAD -> traffic.arrive(RUSH);
            case VACUUM -> maintenance.run(heads ? "VACUUM" : "VACUUM FULL troupe_mail");
            case ANALYZE -> maintenance.run("ANALYZE");
            case LOCK_TABLE -> lockTable();
            case HOLD_SNAPSHOT -> maintenance.holdSnapshot();
            case LONG_OUTAGE -> longOutage();
        }
        return kind;
    }

    /** A lock on any table but those of the lease itself must not cost a node its lease. */
    private void lockTable() throws SQLException, InterruptedException {
        List<String> tables = maintenance.tables();
        String table = tables.get(random.nextInt(tables.size()));
        long before = fleet.membership();
        maintenance.lock(table, LONG_LOCK);
        if (!LEASE_TABLES.contains(table) && fleet.membership() != before) {
            violations.accept("A node lost its lease while " + table + " was locked");
        }
    }

    /** Callers keep arriving while the database is down. Each must end, and what it leaves must not fill the heap. */
    private void longOutage() throws InterruptedException {
        fleet.postgres.crash();
        fleet.nodes().forEach(node -> node.jvm().send("flood " + LONG_OUTAGE.toSeconds()));
        Thread.sleep(LONG_OUTAGE);
        fleet.postgres.resume();
        fleet.nodes().forEach(node -> node.jvm().await("flood "));
    }

    private static void cut(TcpProxy link, boolean silently, Duration length) throws InterruptedException {
        if (silently) {
            link.freeze();
        } else {
            link.refuse();
        }
        Thread.sleep(length);
        link.heal();
    }

    /**
     * Has others take over a node's entities and change them. The node must not then answer from old memory, although it
     * cannot reach the database to learn that it is out.
     */
    private void isolate(int index, Consumer<Fleet.Node> begin, Consumer<Fleet.Node> end)
            throws IOException, InterruptedException, ExecutionException {
        Fleet.Node victim = fleet.node(index);
        int other = (index + 1) % Fleet.NODES;
        writeProbes(other);
        try (var readers = Executors.newVirtualThreadPerTaskExecutor()) {
            var reads = new ArrayList<Future<JsonClient.Response>>();
            victim.database().freeze();
            begin.accept(victim);
            try {
                writeProbes(other);
                for (int probe = 0; probe < PROBES; probe++) {
                    String path = probePath(probe);
                    reads.add(readers.submit(() -> victim.api().get(path)));
                }
            } finally {
                end.accept(victim);
                Thread.sleep(IN_THE_DARK);
                victim.database().heal();
            }
            for (Future<JsonClient.Response> read : reads) {
                if (read.get().status() == 200
                        && read.get().as(Supply.Level.class).count() != probeWrites) {
                    violations.accept(victim.name() + " read " + read.get().body()
                            + " from an entity that it had lost, when " + probeWrites + " had been stored");
                }
            }
        }
    }

    /** All at once, since an expelled node's own lease gives only a few seconds. */
    private void writeProbes(int node) throws InterruptedException, ExecutionException {
        String key = "write-" + ++probeWrites;
        List<Callable<JsonClient.Response>> writes = IntStream.range(0, PROBES)
                .<Callable<JsonClient.Response>>mapToObj(
                        probe -> () -> traffic.post(node, 0, probePath(probe), new Supply.Level(1, 0), key))
                .toList();
        try (var writers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<JsonClient.Response> write : writers.invokeAll(writes)) {
                write.get();
            }
        }
    }

    private static String probePath(int probe) {
        return "/coupons/probe-" + probe;
    }
}
