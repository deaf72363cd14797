package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.Recorded;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Three callers use the ledgers of a cluster while things happen to it. Then the ledgers are drained and audited. */
final class LedgerSchedule {
    static final Duration LONGEST_DRAIN = Duration.ofMinutes(5);
    private static final int REQUESTS = 4;

    final LedgerHistory history = new LedgerHistory();
    private final Simulation simulation;
    private final SimulatedCluster<? extends LedgerClient.Node> cluster;
    private final List<LedgerClient> clients = new ArrayList<>();

    LedgerSchedule(Simulation simulation, SimulatedCluster<? extends LedgerClient.Node> cluster) {
        this.simulation = simulation;
        this.cluster = cluster;
        simulation.allowCrashes(Ledger.Poisoned.class::isInstance);
        simulation.allowDeadLetters(letter -> letter.message() instanceof Ledger.Poison);
        for (String name : List.of("ann", "bob", "cy")) {
            clients.add(new LedgerClient(
                    simulation,
                    name,
                    cluster,
                    history,
                    new SplittableRandom(simulation.random().nextLong())));
        }
    }

    /** C2, C3 and D1 to D6, on three nodes that run nothing else, under faults of every kind. */
    static void underFaults(Simulation simulation) throws InterruptedException {
        var schedule =
                new LedgerSchedule(simulation, SimulatedCluster.<LedgerClient.Node>start(simulation, 3, (_, node) -> {
                    var ledgers = node.durable().entities(Ledger.TYPE);
                    return () -> ledgers;
                }));
        schedule.injectFaults();
        schedule.load();
        schedule.cluster.heal();
        schedule.drainAndAudit(_ -> true);
    }

    void injectFaults() {
        cluster.injectFaults(
                1 + simulation.random().nextInt(6), 20 << simulation.random().nextInt(4));
    }

    void load(Simulation.Client... beside) {
        var callers = new ArrayList<>(List.of(beside));
        for (LedgerClient client : clients) {
            callers.add(() -> {
                for (int i = 0; i < REQUESTS; i++) {
                    client.request();
                }
            });
        }
        simulation.concurrently(callers.toArray(Simulation.Client[]::new));
    }

    /** Waits until the ledgers have all that they must, and each one's log meets a condition. */
    void drainAndAudit(Predicate<List<String>> projected) throws InterruptedException {
        Map<String, List<String>> logs = readLedgers();
        Instant end = simulation.clock().instant().plus(LONGEST_DRAIN);
        for (long millis = 20;
                !(history.isComplete(logs) && logs.values().stream().allMatch(projected))
                        && simulation.clock().instant().isBefore(end);
                millis = Math.min(2 * millis, 5_000)) {
            simulation.sleep(Duration.ofMillis(millis));
            logs = readLedgers();
        }
        history.audit(logs);
        assertThat(logs.values()).as("the projection has had every event").allMatch(projected);
        logs.forEach((ledger, log) -> {
            List<Recorded<Ledger.Applied>> journal =
                    cluster.call(app -> app.ledgers().history(ledger, Ledger.Applied.class, 0, 1_000));
            assertThat(journal.stream().map(recorded -> recorded.event().operation()))
                    .as("D6: the state of %s is its events", ledger)
                    .isEqualTo(log);
        });
        Set<Ledger.Message> poisons = clients.stream()
                .flatMap(client -> client.poisons().stream())
                .map(Ledger.Poison::new)
                .collect(Collectors.toSet());
        while (!deadLetters().containsAll(poisons)
                && simulation.clock().instant().isBefore(end)) {
            simulation.sleep(Duration.ofSeconds(1)); // one whose wake-up was lost waits for the next sweep
        }
        assertThat(deadLetters())
                .as("D5: each poison is a stored dead letter, and nothing else is")
                .isEqualTo(poisons);
    }

    /** A retry of a message that was given up is given up again, so one may be there twice. */
    private Set<Ledger.Message> deadLetters() {
        return cluster.call(app -> app.ledgers().deadLetters(0, 1_000).stream()
                .map(letter -> letter.message().orElseThrow())
                .collect(Collectors.toSet()));
    }

    private Map<String, List<String>> readLedgers() {
        return cluster.call(app -> {
            var logs = new TreeMap<String, List<String>>();
            LedgerClient.LEDGERS.forEach(
                    ledger -> logs.put(ledger, app.ledgers().get(ledger).ask(Ledger.Read::new)));
            return logs;
        });
    }
}
