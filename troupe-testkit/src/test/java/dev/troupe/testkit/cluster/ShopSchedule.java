package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.WorkflowFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** One schedule: callers use a three-node {@link Shop} while things happen to it. Then it is drained and audited. */
final class ShopSchedule {

    private final Simulation simulation;
    private final RandomGenerator random;
    private final Shop shop;
    private final SimulatedCluster<Shop.App> cluster;
    private final LedgerSchedule ledgers;
    private final Map<String, Shop.Order> orders = new TreeMap<>();
    private int speakers;

    private ShopSchedule(Simulation simulation) {
        this.simulation = simulation;
        random = new SplittableRandom(simulation.random().nextLong());
        shop = new Shop();
        cluster = SimulatedCluster.start(simulation, 3, shop::start);
        ledgers = new LedgerSchedule(simulation, cluster);
    }

    /** C1 to C3, D1 to D6 and W1, under faults of every kind. */
    static void underFaults(Simulation simulation) throws InterruptedException {
        var schedule = new ShopSchedule(simulation);
        schedule.ledgers.injectFaults();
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
        ledgers.load(this::placeOrders, this::speak, beside);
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
        ledgers.drainAndAudit(shop.projected::containsAll);
        shop.said.forEach((sender, numbers) -> assertThat(numbers)
                .as("G2: what %s said to a plain entity", sender)
                .isSorted()
                .doesNotHaveDuplicates());
    }

    private void auditOrder(String id, Shop.Order order) {
        ledgers.history.require(order.ledger(), "reserve " + id);
        if (order.fails()) {
            assertThatThrownBy(() -> cluster.call(app -> app.orders().get(id).result(LedgerSchedule.LONGEST_DRAIN)))
                    .isInstanceOf(WorkflowFailedException.class)
                    .hasMessageContaining("OutOfStock");
            ledgers.history.require(order.ledger(), "release " + id);
        } else {
            assertThat(cluster.<String>call(app -> app.orders().get(id).result(LedgerSchedule.LONGEST_DRAIN)))
                    .isEqualTo("shipped " + id);
        }
        assertThat(shop.charged.contains(id)).as("W1: %s is all or nothing", id).isEqualTo(!order.fails());
    }
}
