package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.durable.Recorded;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.WorkflowFailedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** One schedule: callers use a three-node {@link Shop} while things happen to it. Then it is drained and audited. */
final class ShopSchedule {
    private static final int REQUESTS = 5;
    private static final Duration LONGEST_DRAIN = Duration.ofMinutes(5);

    private final Simulation simulation;
    private final RandomGenerator random;
    private final Shop shop;
    private final SimulatedCluster<Shop.App> cluster;
    private final LedgerHistory history = new LedgerHistory();
    private final List<LedgerClient> clients = new ArrayList<>();
    private final Map<String, Shop.Order> orders = new TreeMap<>();
    private int speakers;

    private ShopSchedule(Simulation simulation) {
        this.simulation = simulation;
        random = new SplittableRandom(simulation.random().nextLong());
        simulation.allowCrashes(Ledger.Poisoned.class::isInstance);
        simulation.allowDeadLetters(letter -> letter.message() instanceof Ledger.Poison);
        shop = new Shop(simulation);
        cluster = SimulatedCluster.start(simulation, 3, shop::start);
        for (String name : List.of("ann", "bob", "cy")) {
            clients.add(new LedgerClient(name, cluster, history, new SplittableRandom(random.nextLong())));
        }
    }

    /** C1 to C3, D1 to D6 and W1, under faults of every kind. */
    static void underFaults(Simulation simulation) throws InterruptedException {
        var schedule = new ShopSchedule(simulation);
        schedule.cluster.injectFaults(1 + schedule.random.nextInt(6), 20 << schedule.random.nextInt(4));
        schedule.load(schedule::greet);
        schedule.drainAndAudit();
    }

    /** C3: with no fault, the cluster repeats no call that fails, unless its own node stopped under it. */
    static void underMoves(Simulation simulation) throws InterruptedException {
        var schedule = new ShopSchedule(simulation);
        schedule.load(schedule::restartOrAddANode);
        schedule.drainAndAudit();
    }

    private void load(Simulation.Client beside) {
        var callers = new ArrayList<Simulation.Client>(List.of(this::placeOrders, this::speak, beside));
        for (LedgerClient client : clients) {
            callers.add(() -> {
                for (int i = 0; i < REQUESTS; i++) {
                    client.request();
                }
            });
        }
        simulation.concurrently(callers.toArray(Simulation.Client[]::new));
    }

    private void restartOrAddANode() throws InterruptedException {
        simulation.sleep(Duration.ofMillis(random.nextInt(40)));
        if (random.nextBoolean()) {
            cluster.add(shop::start);
        } else {
            cluster.node(1 + random.nextInt(3)).restart();
        }
    }

    private void placeOrders() {
        for (String id : List.of("order-1", "order-2")) {
            var order = new Shop.Order(
                    LedgerClient.LEDGERS.get(random.nextInt(LedgerClient.LEDGERS.size())), random.nextBoolean());
            cluster.run(app -> app.orders().start(id, order));
            orders.put(id, order);
        }
    }

    private void speak() {
        for (int round = 0; round < 3; round++) {
            String room = "room-" + random.nextInt(8);
            cluster.run(app -> {
                String sender = "speaker-" + ++speakers;
                IntStream.range(0, 4).forEach(number -> app.rooms().get(room).tell(new Shop.Say(sender, number)));
            });
        }
    }

    /** C1: a pid and a reply work on a third node, and a fault ends the ask rather than leaving it open. */
    private void greet() {
        String name = "node-" + (1 + random.nextInt(3));
        String room = "room-" + random.nextInt(8);
        try {
            Optional<String> answer = cluster.call(app -> app.cluster()
                    .lookup(name, Shop.Greet.class)
                    .map(greeter -> app.rooms().get(room).<String>ask(reply -> new Shop.Relay(greeter, reply))));
            assertThat(answer.orElse(name)).isEqualTo(name);
        } catch (AskException e) { // the greeter's node has stopped cleanly
            assertThat(e.reason()).isIn(AskException.Reason.UNREACHABLE, AskException.Reason.STOPPED);
        }
    }

    private void drainAndAudit() throws InterruptedException {
        cluster.heal();
        orders.forEach(this::auditOrder);
        Map<String, List<String>> logs = readLedgers();
        Instant end = simulation.clock().instant().plus(LONGEST_DRAIN);
        for (long millis = 20;
                !isDrained(logs) && simulation.clock().instant().isBefore(end);
                millis = Math.min(2 * millis, 5_000)) {
            simulation.sleep(Duration.ofMillis(millis));
            logs = readLedgers();
        }
        history.audit(logs);
        logs.forEach((ledger, log) -> {
            List<Recorded<Ledger.Applied>> journal =
                    cluster.call(app -> app.ledgers().history(ledger, Ledger.Applied.class, 0, 1_000));
            assertThat(journal.stream().map(recorded -> recorded.event().operation()))
                    .as("D6: the state of %s is its events", ledger)
                    .isEqualTo(log);
            assertThat(shop.projected).as("the projection has had every event").containsAll(log);
        });
        assertThat(cluster.<List<String>>call(app -> app.ledgers().deadLetters(0, 1_000).stream()
                        .map(letter -> ((Ledger.Poison) letter.message().orElseThrow()).operation())
                        .toList()))
                .as("D5: each poison is a stored dead letter, and nothing else is")
                .containsExactlyInAnyOrderElementsOf(clients.stream()
                        .flatMap(client -> client.poisons().stream())
                        .toList());
        shop.said.forEach((sender, numbers) -> assertThat(numbers)
                .as("G2: what %s said to a plain entity", sender)
                .isSorted()
                .doesNotHaveDuplicates());
    }

    private boolean isDrained(Map<String, List<String>> logs) {
        return history.isComplete(logs) && logs.values().stream().allMatch(shop.projected::containsAll);
    }

    private void auditOrder(String id, Shop.Order order) {
        history.require(order.ledger(), "reserve " + id);
        if (order.fails()) {
            assertThatThrownBy(() -> cluster.call(app -> app.orders().get(id).result(LONGEST_DRAIN)))
                    .isInstanceOf(WorkflowFailedException.class)
                    .hasMessageContaining("OutOfStock");
            history.require(order.ledger(), "release " + id);
        } else {
            assertThat(cluster.<String>call(app -> app.orders().get(id).result(LONGEST_DRAIN)))
                    .isEqualTo("shipped " + id);
        }
        assertThat(shop.charged.contains(id)).as("W1: %s is all or nothing", id).isEqualTo(!order.fails());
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
