package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.SECOND;
import static dev.troupe.testkit.Replays.assertReplays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.Backoff;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Workflows under simulation, with process kills, and with them W1, W2 and W4. */
class SimulatedWorkflowTest {
    private static final Duration TWO_DAYS = Duration.ofDays(2);
    private static final Duration WEEK = Duration.ofDays(7);

    record Order(int price) {}

    record Approval() {}

    record Receipt(String payment) {}

    /** A service outside the process. It is slow, loses some of its answers, and does each thing once per key. */
    private static final class Service {
        private final Simulation simulation;
        private final Set<String> done = new HashSet<>();
        private final Set<String> undone = new HashSet<>();

        Service(Simulation simulation) {
            this.simulation = simulation;
        }

        Receipt perform(String key) throws Exception {
            return slowly(() -> done.add(key), key);
        }

        void undo(String key) throws Exception {
            slowly(() -> undone.add(key), key);
        }

        private Receipt slowly(Runnable effect, String key) throws Exception {
            simulation.sleep(Duration.ofMillis(simulation.random().nextInt(200)));
            effect.run();
            simulation.sleep(Duration.ofMillis(simulation.random().nextInt(200)));
            if (simulation.random().nextInt(5) == 0) {
                throw new IOException("The answer was lost");
            }
            return new Receipt(key);
        }

        Step<Receipt> step(String name) {
            return Step.of(name, Receipt.class, this::perform)
                    .retry(100, Backoff.exponential(SECOND, Duration.ofMinutes(1)))
                    .undo((key, _) -> undo(key));
        }
    }

    private record Shop(
            Service stock, Service bank, Service mailContext, SimulatedProcess<Workflows<Order, Receipt>> process) {
        static Shop open(Simulation simulation) {
            var stock = new Service(simulation);
            var bank = new Service(simulation);
            var mailContext = new Service(simulation);
            var process = SimulatedProcess.start(
                    simulation,
                    (_, durable) -> Workflows.register(durable, "checkout", Order.class, Receipt.class, (flow, _) -> {
                        var held = flow.fork(stock.step("stock"));
                        Receipt paid = flow.run(bank.step("pay"));
                        held.join();
                        var _ = flow.awaitSignal("approval", Approval.class, TWO_DAYS)
                                .orElseThrow();
                        flow.run(mailContext.step("ship"));
                        return paid;
                    }));
            return new Shop(stock, bank, mailContext, process);
        }

        Receipt result() {
            return process.call(checkout -> checkout.get("order").result(WEEK));
        }
    }

    private static void approvedAtSomePoint(Simulation simulation) {
        Shop shop = Shop.open(simulation);
        shop.process().killAtRandom(4, 60);

        shop.process().run(checkout -> checkout.start("order", new Order(10)));
        simulation.advance(simulation.random().nextBoolean() ? Duration.ZERO : Duration.ofHours(47));
        shop.process().run(checkout -> checkout.get("order").signal("approval", new Approval(), "once"));
        Receipt receipt = shop.result();

        assertThat(shop.bank().done).containsExactly(receipt.payment());
        assertThat(List.of(shop.stock(), shop.bank(), shop.mailContext()))
                .allMatch(service -> service.done.size() == 1 && service.undone.isEmpty());
    }

    @SimulatedTest(schedules = 50)
    void anApprovedOrderDoesEachStepUnderOneKeyThroughKills(Simulation simulation) {
        approvedAtSomePoint(simulation);
    }

    @SimulatedTest(schedules = 50)
    void anOrderThatWaitsTwoDaysInVainIsUndoneThroughKills(Simulation simulation) {
        Shop shop = Shop.open(simulation);
        shop.process().killAtRandom(4, 60);
        Instant start = simulation.clock().instant();

        shop.process().run(checkout -> checkout.start("order", new Order(10)));

        assertThatThrownBy(shop::result).isInstanceOf(WorkflowFailedException.class);
        assertThat(Duration.between(start, simulation.clock().instant())).isBetween(TWO_DAYS, TWO_DAYS.plusHours(1));
        assertThat(List.of(shop.stock(), shop.bank()))
                .allMatch(service -> service.done.size() == 1 && service.undone.equals(service.done));
        assertThat(shop.mailContext().done).isEmpty();
    }

    @SimulatedTest(schedules = 50)
    void aCancellationAtAnyMomentUndoesAllThatWasDone(Simulation simulation) {
        Shop shop = Shop.open(simulation);
        shop.process().killAtRandom(4, 60);

        shop.process().run(checkout -> checkout.start("order", new Order(10)));
        simulation.advance(Duration.ofMillis(simulation.random().nextInt(500)));
        shop.process().run(checkout -> checkout.get("order").cancel());

        assertThat(catchThrowableOfType(WorkflowFailedException.class, shop::result)
                        .isCancelled())
                .isTrue();
        simulation.advance(Duration.ofHours(1));
        assertThat(List.of(shop.stock(), shop.bank())).allMatch(service -> service.undone.containsAll(service.done));
    }

    @Test
    void aSeedReplaysAWorkflow() {
        assertReplays(10, SimulatedWorkflowTest::approvedAtSomePoint);
    }
}
