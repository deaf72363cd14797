package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.workflow.Limit;
import dev.troupe.workflow.LimitStatus;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowSettings;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Steps that need both a permit and one of the places of {@code maxConcurrentSteps} (W7). All times are virtual. */
class SimulatedLimitPlacesTest {
    private static final Duration WORK = Duration.ofMillis(20);
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Duration NO_STALLS = Duration.ofSeconds(10);

    private record App(Limiter limiter, Workflows<String, String> flows) {}

    /** The most that were inside at once, and when each entered. */
    private static final class Gauge {
        private final Simulation simulation;
        private final List<Instant> starts = new ArrayList<>();
        private int inside;
        private int most;

        Gauge(Simulation simulation) {
            this.simulation = simulation;
        }

        String spend(Duration time) throws InterruptedException {
            starts.add(simulation.clock().instant());
            most = Math.max(most, ++inside);
            simulation.sleep(time);
            inside--;
            return "spent";
        }

        Step<String> step(Duration time) {
            return Step.of("work", String.class, _ -> spend(time));
        }
    }

    /** Each run makes the one step that the function gives for its input. */
    private static SimulatedCluster<App> cluster(
            Simulation simulation, int nodes, Limit limit, int places, BiFunction<Limiter, String, Step<String>> step) {
        return SimulatedCluster.start(simulation, nodes, (_, node) -> {
            Limiter limiter = Limiter.register(node.durable(), limit);
            return new App(
                    limiter,
                    Workflows.register(
                            node.durable(),
                            "flow",
                            String.class,
                            String.class,
                            (flow, input) -> flow.run(step.apply(limiter, input).timeout(Duration.ofDays(1))),
                            WorkflowSettings.defaults().maxConcurrentSteps(places)));
        });
    }

    /** Starts runs with these inputs in turn, and returns how long they all took. */
    private static Duration run(Simulation simulation, SimulatedCluster<App> cluster, int runs, String... inputs) {
        Instant start = simulation.clock().instant();
        IntStream.range(0, runs)
                .forEach(i -> cluster.run(app -> app.flows().start("run-" + i, inputs[i % inputs.length])));
        IntStream.range(0, runs)
                .forEach(i -> cluster.run(app -> app.flows().get("run-" + i).result(PATIENCE)));
        Duration took = Duration.between(start, simulation.clock().instant());
        simulation.advance(Duration.ofMinutes(1));
        assertThat(cluster.<LimitStatus>call(app -> app.limiter().status()))
                .extracting(LimitStatus::running, LimitStatus::waiting)
                .containsExactly(0L, 0L);
        return took;
    }

    @SimulatedTest(schedules = 3)
    void w7StepsThatCallALimitAndStepsThatHaveItNeverStallEachOther(Simulation simulation) {
        var permits = new Gauge(simulation);
        var cluster = cluster(
                simulation,
                2,
                Limit.named("bank").concurrent(2),
                1,
                (limiter, input) -> input.equals("limited")
                        ? permits.step(WORK).limit(limiter)
                        : Step.of("work", String.class, _ -> limiter.call(() -> permits.spend(WORK))));

        assertThat(run(simulation, cluster, 40, "calling", "limited")).isLessThan(NO_STALLS);
        assertThat(permits.most).isBetween(1, 2);
    }

    @SimulatedTest(schedules = 2)
    void w7ALimitHasOneExtraPlaceAndOnlyWhileOtherStepsHoldAllTheRest(Simulation simulation) {
        var beside = new Gauge(simulation);
        var alone = new Gauge(simulation);
        var cluster = cluster(simulation, 1, Limit.named("bank").concurrent(10), 2, (limiter, input) -> switch (input) {
            case "slow" -> beside.step(Duration.ofMinutes(1));
            case "beside" -> beside.step(Duration.ofSeconds(1)).limit(limiter);
            default -> alone.step(Duration.ofSeconds(1)).limit(limiter);
        });
        List.of("a", "b").forEach(id -> cluster.run(app -> app.flows().start(id, "slow")));
        simulation.advance(Duration.ofSeconds(1));

        assertThat(run(simulation, cluster, 10, "beside")).isLessThan(Duration.ofSeconds(30));
        IntStream.range(0, 10).forEach(i -> cluster.run(app -> app.flows().start("alone-" + i, "alone")));
        simulation.advance(Duration.ofSeconds(30));

        assertThat(beside.most).isEqualTo(3);
        assertThat(alone.starts).hasSize(10);
        assertThat(alone.most).isEqualTo(2);
    }

    @SimulatedTest(schedules = 3)
    void w7ANestedCallBorrowsFromTheStepsThatWaitForItsPlaceAndKeepsTheRate(Simulation simulation) {
        var permits = new Gauge(simulation);
        Duration window = Duration.ofMillis(500);
        var cluster = cluster(
                simulation,
                2,
                Limit.named("bank").rate(6, window),
                2,
                (limiter, _) -> Step.of("work", String.class, _ -> {
                            permits.spend(WORK);
                            return limiter.call(() -> permits.spend(WORK));
                        })
                        .limit(limiter));

        assertThat(run(simulation, cluster, 30, "")).isLessThan(Duration.ofSeconds(30));
        for (int i = 6; i < permits.starts.size(); i++) {
            assertThat(Duration.between(permits.starts.get(i - 6), permits.starts.get(i)))
                    .isGreaterThanOrEqualTo(window);
        }
    }

    @SimulatedTest(schedules = 2)
    void w7AStepWithAPermitMayWaitForACallOnAnotherThread(Simulation simulation) {
        var permits = new Gauge(simulation);
        var cluster = cluster(
                simulation,
                1,
                Limit.named("bank").concurrent(3),
                1,
                (limiter, _) -> Step.of("work", String.class, _ -> {
                            permits.spend(Duration.ofSeconds(1));
                            simulation.concurrently(() -> limiter.call(() -> permits.spend(WORK)));
                            return "called";
                        })
                        .limit(limiter));

        run(simulation, cluster, 6, "");

        assertThat(permits.starts).hasSize(12);
    }

    @SimulatedTest(schedules = 2)
    void w7CallsBorrowAKeyThatOnlyAWaitingStepHasAndTheStepsKeepTheirOrder(Simulation simulation) {
        var withKey = new Gauge(simulation);
        var order = new ArrayList<String>();
        var cluster = cluster(
                simulation,
                1,
                Limit.named("bank").concurrent(3).concurrentPerKey(1),
                2,
                (limiter, input) -> switch (input) {
                    case "calling" ->
                        Step.of("work", String.class, _ -> {
                                    simulation.sleep(Duration.ofSeconds(1));
                                    IntStream.range(0, 20)
                                            .forEach(_ ->
                                                    limiter.call("key", () -> withKey.spend(Duration.ofMillis(200))));
                                    return "called";
                                })
                                .limit(limiter);
                    case "plain" -> new Gauge(simulation).step(Duration.ofSeconds(4));
                    default ->
                        Step.of("work", String.class, _ -> {
                                    order.add(input);
                                    return withKey.spend(Duration.ofMillis(500));
                                })
                                .limit(limiter, "key");
                });
        List.of("calling", "plain").forEach(id -> cluster.run(app -> app.flows().start(id, id)));
        simulation.advance(Duration.ofMillis(500));

        run(simulation, cluster, 3, "a", "b", "c");

        assertThat(cluster.<String>call(app -> app.flows().get("calling").result(PATIENCE)))
                .isEqualTo("called");
        assertThat(order).containsExactly("a", "b", "c");
        assertThat(withKey.most).isOne();
    }

    @SimulatedTest(schedules = 2)
    void w7NestedCallsKeepTheirTurnWhileThereArePlaces(Simulation simulation) {
        var calls = new Gauge(simulation);
        var callsBefore = new ArrayList<Integer>();
        var cluster = cluster(
                simulation,
                1,
                Limit.named("bank").concurrent(2),
                10,
                (limiter, input) -> Step.of("work", String.class, _ -> {
                            if (input.equals("calling")) {
                                IntStream.range(0, 20)
                                        .forEach(_ -> limiter.call(() -> calls.spend(Duration.ofSeconds(2))));
                            } else {
                                callsBefore.add(calls.starts.size());
                            }
                            return "done";
                        })
                        .limit(limiter));
        cluster.run(app -> app.flows().start("calling", "calling"));
        simulation.advance(Duration.ofMillis(500));

        run(simulation, cluster, 3, "waiting");

        assertThat(callsBefore).containsExactly(1, 1, 1);
    }

    @SimulatedTest(schedules = 2)
    void w7WithItsExtraPlaceALimitStillRunsNoMoreStepsThanThereArePlaces(Simulation simulation) {
        var limited = new Gauge(simulation);
        var cluster = cluster(
                simulation,
                1,
                Limit.named("bank").concurrent(5),
                1,
                (limiter, input) -> input.equals("plain")
                        ? new Gauge(simulation).step(Duration.ofSeconds(3))
                        : limited.step(Duration.ofSeconds(5)).limit(limiter));
        cluster.run(app -> app.flows().start("plain", "plain"));
        simulation.advance(Duration.ofMillis(500));

        run(simulation, cluster, 3, "limited");

        assertThat(limited.most).isOne();
    }

    @SimulatedTest(schedules = 2)
    void w7StepsWhoseKeyWasLentRunInTheirOrder(Simulation simulation) {
        var order = new ArrayList<String>();
        var cluster = cluster(
                simulation,
                1,
                Limit.named("bank").concurrentPerKey(3),
                1,
                (limiter, input) -> input.equals("slow")
                        ? new Gauge(simulation).step(Duration.ofSeconds(8)).limit(limiter)
                        : Step.of("work", String.class, _ -> {
                                    order.add(input);
                                    return input;
                                })
                                .limit(limiter, "key"));
        List<String> waiting = List.of("a", "b", "c");
        for (String id : List.of("slow", "a", "b", "c")) {
            cluster.run(app -> app.flows().start(id, id));
            simulation.advance(Duration.ofMillis(500));
        }

        Simulation.Client caller = () -> cluster.run(app ->
                app.limiter().call("key", () -> new Gauge(simulation).spend(Duration.ofSeconds(20))));
        simulation.concurrently(caller, caller, caller);
        waiting.forEach(id -> cluster.run(app -> app.flows().get(id).result(PATIENCE)));

        assertThat(order).isEqualTo(waiting);
    }

    /** One workflow's offer stays overdue for an hour, while callers keep coming. Another workflow has places. */
    private static void assertThatBorrowersLeaveRoom(Simulation simulation, Limit limit) {
        var cluster = cluster(
                simulation,
                1,
                limit,
                1,
                (limiter, key) ->
                        new Gauge(simulation).step(Duration.ofHours(1)).limit(limiter, key));
        List.of("running", "overdue")
                .forEach(id -> cluster.run(app -> app.flows().start(id, id)));
        Limiter limiter = cluster.call(App::limiter);
        Workflows<String, String> others = Workflows.register(
                cluster.node(1).cluster().durable(),
                "other",
                String.class,
                String.class,
                (flow, key) ->
                        flow.run(Step.of("work", String.class, _ -> "ran").limit(limiter, key)));
        Instant end = simulation.clock().instant().plusSeconds(20);
        Simulation.Client caller = () -> {
            while (simulation.clock().instant().isBefore(end)) {
                cluster.run(app ->
                        app.limiter().call("key", () -> new Gauge(simulation).spend(Duration.ofMillis(700))));
            }
        };

        simulation.concurrently(caller, caller, caller, caller, caller, () -> {
            simulation.sleep(Duration.ofSeconds(5));
            assertThat(cluster.<String>call(_ -> others.start("other", "key").result(NO_STALLS)))
                    .isEqualTo("ran");
        });
    }

    @SimulatedTest(schedules = 2)
    void w7CallsThatBorrowLeaveTheRestOfTheConcurrencyToTheLine(Simulation simulation) {
        assertThatBorrowersLeaveRoom(simulation, Limit.named("bank").concurrent(4));
    }

    @SimulatedTest(schedules = 2)
    void w7CallsThatBorrowLeaveTheRestOfTheRateToTheLine(Simulation simulation) {
        assertThatBorrowersLeaveRoom(simulation, Limit.named("bank").rate(4, Duration.ofSeconds(1)));
    }

    @SimulatedTest(schedules = 2)
    void w7CallsThatBorrowLeaveTheRestOfTheKeysToTheLine(Simulation simulation) {
        assertThatBorrowersLeaveRoom(simulation, Limit.named("bank").concurrentPerKey(1));
    }
}
