package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.cluster.Cluster;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.LimitStatus;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Limits in a simulated cluster (W7). */
class SimulatedLimitTest {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int RUNS = 18;

    private record App(Limiter limiter, Workflows<String, String> flows) {}

    /** A piece of work that has a permit. The permit of a node that has died no longer counts. */
    private record Holder(String key, Cluster node) {}

    private final List<Holder> holders = new ArrayList<>();
    private final List<Instant> starts = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private Predicate<Cluster> isUp = _ -> true;

    private App start(Simulation simulation, Cluster node, String workflow, Limit limit, Duration work) {
        Limiter limiter = Limiter.register(node.durable(), limit);
        return new App(
                limiter,
                Workflows.register(
                        node.durable(),
                        workflow,
                        String.class,
                        String.class,
                        (flow, key) ->
                                flow.run(Step.of("work", String.class, _ -> work(simulation, node, limit, key, work))
                                        .timeout(Duration.ofDays(1))
                                        .limit(limiter, key))));
    }

    private String work(Simulation simulation, Cluster node, Limit limit, String key, Duration time)
            throws InterruptedException {
        var holder = new Holder(key, node);
        holders.add(holder);
        starts.add(simulation.clock().instant());
        List<Holder> counted =
                holders.stream().filter(other -> isUp.test(other.node())).toList();
        if (counted.size() > limit.concurrent().orElse(RUNS)
                || counted.stream().filter(other -> other.key().equals(key)).count()
                        > limit.concurrentPerKey().orElse(RUNS)) {
            faults.add(counted.stream().map(Holder::key).toList().toString());
        }
        try {
            simulation.sleep(time);
        } finally {
            holders.remove(holder);
        }
        return key;
    }

    private SimulatedCluster<App> cluster(Simulation simulation, Limit limit, Duration work) {
        holders.clear();
        starts.clear();
        faults.clear();
        var cluster = SimulatedCluster.start(simulation, 3, (_, node) -> start(simulation, node, "flow", limit, work));
        isUp = node -> cluster.nodes().stream()
                .anyMatch(each -> each.isUp() && each.cluster().equals(node));
        return cluster;
    }

    /** Starts the runs, and then kills, restarts and adds nodes while they are in line. */
    private void runThroughKillsAndMoves(Simulation simulation, SimulatedCluster<App> cluster) {
        IntStream.range(0, RUNS).forEach(i -> cluster.run(app -> app.flows().start("run-" + i, "key-" + i % 3)));
        for (int round = 0; round < 3; round++) {
            simulation.advance(Duration.ofMillis(simulation.random().nextInt(2000)));
            SimulatedNode<App> node = cluster.node(1 + simulation.random().nextInt(3));
            if (simulation.random().nextBoolean()) {
                node.kill(Duration.ofSeconds(simulation.random().nextInt(8)));
            } else if (node.isUp()) {
                node.restart();
            }
        }
        awaitAll(simulation, cluster);
    }

    private void awaitAll(Simulation simulation, SimulatedCluster<App> cluster) {
        cluster.heal();
        IntStream.range(0, RUNS)
                .forEach(i -> cluster.run(app -> app.flows().get("run-" + i).result(PATIENCE)));
        simulation.advance(Duration.ofSeconds(8));
        assertThat(cluster.<LimitStatus>call(app -> app.limiter().status()))
                .extracting(LimitStatus::running, LimitStatus::waiting)
                .containsExactly(0L, 0L);
    }

    @SimulatedTest(schedules = 3)
    void w7NoMoreRunAtOnceThanTheLimitThroughKillsAndMoves(Simulation simulation) {
        Limit limit = Limit.named("bank").concurrent(4).concurrentPerKey(2);

        runThroughKillsAndMoves(simulation, cluster(simulation, limit, Duration.ofSeconds(1)));

        assertThat(faults).isEmpty();
    }

    @SimulatedTest(schedules = 2)
    void w7ALineThatMovesFastKeepsItsLimitThroughKillsAndMoves(Simulation simulation) {
        var cluster = cluster(simulation, Limit.named("bank").concurrent(2), Duration.ofMillis(150));

        runThroughKillsAndMoves(simulation, cluster);

        assertThat(faults).isEmpty();
    }

    @SimulatedTest(schedules = 3)
    void w7NoWindowHasMoreStartsThanTheRateThroughKillsAndMoves(Simulation simulation) {
        Duration window = Duration.ofSeconds(2);

        runThroughKillsAndMoves(
                simulation, cluster(simulation, Limit.named("bank").rate(4, window), Duration.ofMillis(500)));

        for (int i = 4; i < starts.size(); i++) {
            assertThat(Duration.between(starts.get(i - 4), starts.get(i))).isGreaterThanOrEqualTo(window);
        }
    }

    @SimulatedTest(schedules = 2)
    void w7TheRateHoldsThroughAMoveToANodeWhoseClockIsAhead(Simulation simulation) {
        Limit limit = Limit.named("bank").rate(1, Duration.ofSeconds(10));
        SimulatedCluster.Main<Limiter> main = (_, node) -> Limiter.register(node.durable(), limit);
        var cluster = SimulatedCluster.start(simulation, 1, main);
        Instant first = cluster.call(limiter -> limiter.call(simulation.clock()::instant));
        cluster.add(main).skewClock(Duration.ofSeconds(8));

        cluster.node(1).stop();
        Instant second = cluster.call(limiter -> limiter.call(simulation.clock()::instant));

        assertThat(Duration.between(first, second)).isBetween(Duration.ofSeconds(10), Duration.ofSeconds(12));
    }

    @SimulatedTest(schedules = 20)
    void aStepThatWouldWaitForItsOwnPermitFailsAndClosingLeavesNoDeadLetter(Simulation simulation) {
        var process = SimulatedProcess.start(simulation, (_, durable) -> {
            Limiter limiter = Limiter.register(durable, Limit.named("bank").concurrentPerKey(1));
            return Workflows.register(
                    durable,
                    "flow",
                    String.class,
                    String.class,
                    (flow, key) -> flow.run(Step.of("work", String.class, _ -> limiter.call(key, () -> "done"))
                            .limit(limiter, "ann")));
        });

        process.run(flows -> {
            assertThatThrownBy(() -> flows.start("same", "ann").result(PATIENCE))
                    .hasMessageContaining("would wait for ever");
            assertThat(flows.start("other", "bob").result(PATIENCE)).isEqualTo("done");
        });
    }

    @SimulatedTest(schedules = 3)
    void w7NoStepIsLostAndNoPermitLeaksUnderFaultsOfEveryKind(Simulation simulation) {
        var cluster =
                cluster(simulation, Limit.named("bank").concurrent(3).concurrentPerKey(1), Duration.ofMillis(300));
        cluster.injectFaults(5, 400);

        IntStream.range(0, RUNS).forEach(i -> cluster.run(app -> app.flows().start("run-" + i, "key-" + i % 3)));
        cluster.run(app -> app.limiter().call("key-0", () -> true));

        awaitAll(simulation, cluster);
    }

    @SimulatedTest(schedules = 3)
    void w7AWorkflowWhoseOnlyHostDiesGivesBackItsPermitsAndHoldsUpNobody(Simulation simulation) {
        Limit limit = Limit.named("bank").concurrent(1);
        var cluster = SimulatedCluster.start(
                simulation, 1, (_, node) -> start(simulation, node, "flow", limit, Duration.ZERO));
        SimulatedNode<App> doomed =
                cluster.add((_, node) -> start(simulation, node, "other", limit, Duration.ofSeconds(3)));
        IntStream.range(0, 6).forEach(i -> doomed.call(app -> app.flows().start("run-" + i, "key")));

        doomed.kill(Duration.ofSeconds(40));
        Instant killed = simulation.clock().instant();
        cluster.node(1).call(app -> app.flows().start("mine", "key").result(PATIENCE));

        assertThat(Duration.between(killed, simulation.clock().instant())).isLessThan(Duration.ofSeconds(25));
        cluster.heal();
        IntStream.range(0, 6)
                .forEach(i -> doomed.call(app -> app.flows().get("run-" + i).result(PATIENCE)));
    }
}
