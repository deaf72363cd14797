package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Backoff;
import dev.troupe.durable.Follower;
import dev.troupe.workflow.Fork;
import dev.troupe.workflow.RunOptions;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunUpdate;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.WorkflowSettings;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** W1, W4: runs that go on for weeks, on a cluster whose nodes are killed, paused and cut off. */
class SimulatedLongRunTest {
    private static final int VOTES = 9;
    private static final Duration MONTH = Duration.ofDays(30);

    /** Echoes each vote from a step, starts afresh after every second one, and returns the sum after a silent month. */
    private static int tally(WorkflowContext flow, int before) {
        int sum = before;
        for (int i = 0; i < 2; i++) {
            Fork<Integer> vote = flow.signal("vote", Integer.class);
            if (!flow.first(vote, flow.timer("silence-" + i, MONTH)).equals(vote)) {
                return sum;
            }
            int value = vote.join();
            flow.run(Step.of("echo-" + i, _ -> flow.publish(value)).retry(100, Backoff.none()));
            sum += value;
        }
        return flow.continueAs(sum);
    }

    private static SimulatedCluster<Workflows<Integer, Integer>> tallies(Simulation simulation) {
        return SimulatedCluster.start(
                simulation,
                3,
                (_, cluster) -> Workflows.register(
                        cluster.durable(),
                        "tally",
                        Integer.class,
                        Integer.class,
                        SimulatedLongRunTest::tally,
                        WorkflowSettings.defaults().maxConcurrentSteps(1)));
    }

    @SimulatedTest(schedules = 5)
    void everySignalIsReadOnceAcrossContinueAsAndAFollowerMissesNothing(Simulation simulation) {
        var cluster = tallies(simulation);
        cluster.injectFaults(5, 150);
        var seen = new TreeMap<Long, Integer>();
        var offsets = new ArrayList<>(List.of(0L));
        cluster.run(tallies -> tallies.start("poll", 0));

        for (int vote : IntStream.range(0, VOTES).toArray()) {
            cluster.run(tallies -> assertThat(tallies.get("poll").signal("vote", 1 << vote, "v" + vote))
                    .isTrue());
            cluster.run(tallies -> drain(tallies.get("poll").follow(Integer.class, offsets.getLast()), seen, offsets));
        }
        cluster.heal();
        simulation.advance(Duration.ofMinutes(1));
        cluster.skipTime(MONTH);

        assertThat(cluster.<Integer>call(tallies -> tallies.get("poll").result(Duration.ofMinutes(1))))
                .isEqualTo((1 << VOTES) - 1);
        cluster.run(tallies -> drain(tallies.get("poll").follow(Integer.class, offsets.getLast()), seen, offsets));
        assertThat(seen.values())
                .containsExactlyElementsOf(
                        IntStream.range(0, VOTES).mapToObj(vote -> 1 << vote).toList());
        assertThat(offsets).hasSize(Math.toIntExact(offsets.getLast()) + 1).doesNotHaveDuplicates();
    }

    private static void drain(
            Follower<RunUpdate<Integer>> follower, SortedMap<Long, Integer> seen, List<Long> offsets) {
        while (follower.await(Duration.ZERO) && follower.hasNext()) {
            RunUpdate<Integer> update = follower.next();
            offsets.add(update.offset());
            switch (update) {
                case RunUpdate.Value<Integer> value -> seen.put(value.offset(), value.value());
                case RunUpdate.Withdrawn<Integer> retry ->
                    seen.tailMap(retry.fromOffset()).clear();
            }
        }
    }

    @SimulatedTest(schedules = 2)
    void stepsInLineAndDeadlinesOutlastTheFaults(Simulation simulation) {
        var cluster = tallies(simulation);
        cluster.injectFaults(5, 150);
        List<String> ids = IntStream.range(0, 8).mapToObj(i -> "poll-" + i).toList();

        cluster.run(tallies -> ids.forEach(id -> {
            tallies.start(id, 0, RunOptions.defaults().deadline(Duration.ofMinutes(3)));
            tallies.get(id).signal("vote", 1, "a");
            tallies.get(id).signal("vote", 2, "b");
        }));
        cluster.heal();
        simulation.advance(Duration.ofMinutes(1));

        cluster.run(tallies -> assertThat(ids)
                .allSatisfy(
                        id -> assertThat(tallies.get(id).latest(Integer.class)).contains(2)));
        simulation.advance(Duration.ofMinutes(3));
        cluster.run(tallies -> assertThat(tallies.count()).containsEntry(RunState.CANCELLED, 8L));
    }

    @SimulatedTest(schedules = 1)
    void unreadSignalsKeepTheirOrderAcrossContinueAsWhenTheClockGoesBack(Simulation simulation) {
        Workflow<Integer, String> method = (flow, round) -> {
            flow.signal("go", String.class).join();
            return round == 0
                    ? flow.continueAs(1)
                    : flow.signal("word", String.class).join();
        };
        var cluster = SimulatedCluster.start(
                simulation,
                1,
                (_, node) -> Workflows.register(node.durable(), "flow", Integer.class, String.class, method));
        cluster.run(flows -> flows.start("run", 0).signal("word", "first"));
        cluster.node(1).skewClock(Duration.ofSeconds(-1));
        cluster.run(flows -> flows.get("run").signal("word", "second"));
        cluster.run(flows -> flows.get("run").signal("go", ""));

        cluster.node(1).restart();
        cluster.run(flows -> flows.get("run").signal("go", ""));

        assertThat(cluster.<String>call(flows -> flows.get("run").result(Duration.ofMinutes(1))))
                .isEqualTo("first");
    }

    @SimulatedTest(schedules = 1)
    void aSignalThatCameInTimeIsReadThoughAnUndoHoldsUpTheRunPastTheTimeout(Simulation simulation) {
        var undos = new AtomicInteger();
        Step<Void> card = Step.of("card", _ -> {
                    try {
                        simulation.sleep(Duration.ofMinutes(1));
                    } catch (InterruptedException _) {
                        simulation.sleep(Duration.ofSeconds(2)); // so it ends after its first undo
                    }
                })
                .timeout(Duration.ofSeconds(20))
                .undo((_, _) -> simulation.sleep(Duration.ofSeconds(undos.getAndIncrement() * 10L)));
        Workflow<Integer, String> method = (flow, _) -> {
            try {
                flow.run(card);
            } catch (StepFailedException _) {
                return flow.awaitSignal("approval", String.class, Duration.ofSeconds(5))
                        .orElse("nobody");
            }
            return "paid";
        };
        var process = SimulatedProcess.start(
                simulation, (_, durable) -> Workflows.register(durable, "flow", Integer.class, String.class, method));
        process.run(flows -> flows.start("run", 0));
        simulation.advance(Duration.ofSeconds(23));
        assertThat(undos).hasValue(2);

        process.run(flows -> flows.get("run").signal("approval", "ada"));

        assertThat(process.<String>call(flows -> flows.get("run").result(Duration.ofMinutes(1))))
                .isEqualTo("ada");
    }

    @SimulatedTest(schedules = 1)
    void aTransactionalStepOnTheStoresSqliteIsToldWhereToPublish(Simulation simulation) {
        var process = SimulatedProcess.start(simulation, (_, durable) -> {
            var source = TestDatabase.dataSource(durable);
            return Workflows.register(
                    durable,
                    "flow",
                    String.class,
                    String.class,
                    (flow, input) -> flow.run(Step.transaction("save", String.class, source, _ -> {
                        flow.publish(input);
                        return input;
                    })));
        });

        process.run(flows -> assertThatThrownBy(() -> flows.start("run", "").result(Duration.ofMinutes(1)))
                .hasMessageContaining("publish it from the method"));
    }
}
