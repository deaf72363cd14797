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
        LONG_OUTAGE,
        ROLL_FORWARD,
        ROLL_BACK
    }

    private final Fleet fleet;
    private final Traffic traffic;
    private final Arrivals orders;
    private final Intensity intensity;
    private final Maintenance maintenance;
    private final List<Kind> kinds;
    private final Random random;
    private final Consumer<String> violations;
    private final List<Kind> round = new ArrayList<>();
    private int probeWrites;

    Faults(
            Fleet fleet,
            Traffic traffic,
            Arrivals orders,
            Intensity intensity,
            Maintenance maintenance,
            List<Kind> kinds,
            long seed,
            Consumer<String> violations) {
        this.fleet = fleet;
        this.traffic = traffic;
        this.orders = orders;
        this.intensity = intensity;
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
            case KILL -> fleet.kill(mortal);
            case SHUT_DOWN -> fleet.deploy(mortal, fleet.node(mortal).release());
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
            case OVERLOAD -> orders.arrive(intensity.of(RUSH));
            case VACUUM -> maintenance.run(heads ? "VACUUM" : "VACUUM FULL troupe_mail");
            case ANALYZE -> maintenance.run("ANALYZE");
            case LOCK_TABLE -> lockTables(heads);
            case HOLD_SNAPSHOT -> maintenance.holdSnapshot();
            case LONG_OUTAGE -> longOutage();
            case ROLL_FORWARD -> rollForward(false);
            case ROLL_BACK -> rollBack(length);
        }
        return kind;
    }

    /** No call may fail once a newer node is up. Node 0 keeps the older release, as in a rollout that has stopped half-way. */
    private void rollForward(boolean afterRollback) {
        traffic.mustSucceed(!afterRollback);
        for (int index = 1; index < Fleet.NODES; index++) {
            fleet.deploy(index, Release.NEWER);
            traffic.mustSucceed(true);
        }
        traffic.mustSucceed(false);
    }

    /** For a while no node can read what the newer release wrote. Calls may fail then, but nothing may be lost. */
    private void rollBack(Duration length) throws InterruptedException {
        if (fleet.node(1).release() == Release.OLDER) {
            rollForward(false);
        }
        for (int index = 1; index < Fleet.NODES; index++) {
            fleet.deploy(index, Release.OLDER);
        }
        Thread.sleep(length);
        rollForward(true);
    }

    /** Locks one table, or all but those of the lease itself. Only a lock on those may cost a node its lease. */
    private void lockTables(boolean all) throws SQLException, InterruptedException, ExecutionException {
        List<String> tables = maintenance.tables();
        List<String> locked = all
                ? tables.stream().filter(table -> !LEASE_TABLES.contains(table)).toList()
                : List.of(tables.get(random.nextInt(tables.size())));
        long before = fleet.membership();
        maintenance.lock(locked, LONG_LOCK);
        if (Collections.disjoint(locked, LEASE_TABLES) && fleet.membership() != before) {
            violations.accept("A node lost its lease under a lock on " + locked);
        }
    }

    /** Callers keep arriving while the database is down. Each must end, and what it leaves must not fill the heap. */
    private void longOutage() throws InterruptedException {
        fleet.postgres.crash();
        String flood = "flood " + LONG_OUTAGE.toSeconds() + " " + intensity.of(Flood.PER_SECOND);
        fleet.nodes().forEach(node -> node.jvm().send(flood));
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
