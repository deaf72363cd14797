package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Backoff;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Racing forks, deadlines, pausing, interrupting and continueAs. */
class ControlFlowTest extends WorkflowTestBase {
    record Tally(int round, int votes) {}

    private Step<String> hanging(String name) {
        return Step.of(name, String.class, _ -> {
                    effects.add(name);
                    new CountDownLatch(1).await();
                    return "";
                })
                .undo((_, _) -> effects.add("undo " + name));
    }

    /** W4. */
    @Test
    void aSignalThatLosesStaysUnreadAndEveryReplayAgrees() {
        Workflow<String, String> method = (flow, _) -> {
            Fork<String> yes = flow.signal("yes", String.class);
            Fork<String> no = flow.signal("no", String.class);
            Fork<Void> timer = flow.timer("timer", DAYS);
            flow.awaitSignal("race", String.class, DAYS);
            Object winner = flow.first(timer, yes, no).join();
            flow.awaitSignal("go", String.class, DAYS);
            return winner + " " + flow.awaitSignal("yes", String.class, Duration.ZERO);
        };
        Run<String> before = start(method);
        before.signal("no", "first");
        before.signal("yes", "second");
        before.signal("race", "");
        awaitWaitingAt(before, "go");
        assertThat(before.status().unreadSignals()).containsExactly("yes");

        restart();
        Run<String> run = register(method).get("run");
        run.signal("go", "");

        assertThat(run.result(PATIENCE)).isEqualTo("first Optional[second]");
        assertThat(steps(run)).startsWith("yes CANCELLED", "no COMPLETED", "timer CANCELLED");
    }

    @Test
    void aTimerBeatsASlowStepWhichStillEndsBeforeTheRun() {
        var release = new Semaphore(0);
        Run<String> run = start((flow, _) -> {
            Fork<Void> slow = flow.fork(Step.of("slow", _ -> release.acquire()));
            Fork<Void> timer = flow.timer("timer", Duration.ofMillis(1));
            boolean late = flow.first(slow, timer).equals(timer);
            flow.run(Step.of("release", _ -> release.release()));
            return "late: " + late;
        });

        assertThat(run.result(PATIENCE)).isEqualTo("late: true");
        assertThat(steps(run)).containsExactly("slow COMPLETED", "timer COMPLETED", "release COMPLETED");
    }

    @Test
    void forksAreTakenInTheOrderInWhichTheyEnd() {
        Run<String> run = start((flow, _) -> {
            var open = new ArrayList<Fork<String>>();
            IntStream.range(0, 40).forEach(i -> open.add(flow.signal("s" + i, String.class)));
            var order = new StringBuilder();
            while (!open.isEmpty()) {
                Fork<String> next = flow.first(open);
                open.remove(next);
                order.append(next.join());
            }
            return order.toString();
        });
        var sent = new StringBuilder();
        assertThatThrownBy(() -> run.signal("s3", 3)).isInstanceOf(IllegalArgumentException.class);
        for (int i = 39; i >= 0; i--) {
            run.signal("s" + i, i + " ");
            sent.append(i).append(' ');
        }

        assertThat(run.result(PATIENCE)).isEqualTo(sent.toString());
    }

    /** W1. */
    @Test
    void aDeadlineCancelsTheRunAndItsChildButLetsUndosFinish() {
        Workflows<String, String> children = register("child", (flow, _) -> {
            flow.run(noted("child"));
            flow.sleep("nap", DAYS);
            return "";
        });
        Run<String> run = register((flow, _) -> {
                    flow.fork(Step.of("slow undo", _ -> {}).undo((_, _) -> {
                        Thread.sleep(50);
                        effects.add("undone");
                    }));
                    return flow.child("child", children, "").join();
                })
                .start("run", "", RunOptions.defaults().deadline(Duration.ofMillis(200)));

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(failureOf(run).reason()).contains("deadline");
        assertThat(effects).endsWith("undone");
        assertThat(children.count()).containsEntry(RunState.CANCELLED, 1L);
    }

    @Test
    void aPausedStepUndoesNothingAndGetsAllOfItsAttemptsAgain() {
        Workflow<String, String> method = (flow, _) -> flow.run(noted("a"))
                + flow.run(Step.of("b", String.class, _ -> {
                            effects.add("b");
                            return effects.size() < 5 ? Optional.<String>empty().orElseThrow() : "B";
                        })
                        .retry(2, Backoff.none())
                        .pauseWhenExhausted());
        awaitState(start(method), RunState.STUCK);
        restart();
        Run<String> run = start(method);
        assertThat(run.status().stuck().orElseThrow()).contains("\"b\" is paused", "No value present");
        assertThat(effects).containsExactly("a", "b", "b");

        assertThat(run.retry()).isTrue();

        assertThat(run.result(PATIENCE)).isEqualTo("AB");
        assertThat(effects).containsExactly("a", "b", "b", "b", "b");
    }

    @Test
    void anErrorPausesAStepAtOnce() {
        Run<String> run = start((flow, _) -> flow.run(noted("a"))
                + flow.run(Step.<String>of("b", String.class, _ -> {
                            effects.add("b");
                            throw new NoClassDefFoundError("com/acme/Label");
                        })
                        .retry(3, Backoff.none())
                        .pauseWhenExhausted()));

        awaitState(run, RunState.STUCK);
        assertThat(effects).containsExactly("a", "b");
    }

    @Test
    void aPausedStepIsUndoneAtACancelAndOneThatIsNotRetriedFails() {
        Workflows<String, String> flows = register((flow, input) -> flow.run(
                Step.of("a", String.class, _ -> Optional.<String>empty().orElseThrow())
                        .retryIf(_ -> input.equals("passing"))
                        .pauseWhenExhausted()
                        .undo((_, _) -> effects.add("undo " + input))));
        assertThat(failureOf(flows.start("1", "lasting")).step()).contains("a");
        Run<String> paused = flows.start("2", "passing");
        awaitState(paused, RunState.STUCK);

        paused.cancel();

        assertThat(failureOf(paused).isCancelled()).isTrue();
        assertThat(effects).containsExactly("undo lasting", "undo passing");
    }

    @Test
    void aCancelInterruptsAStepThatAllowsIt() {
        Run<String> run = start((flow, _) ->
                flow.run(hanging("a").timeout(DAYS).retry(5, Backoff.none()).interruptOnCancel()));
        await().until(() -> effects.contains("a"));

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("a", "undo a");
    }

    /** W4. */
    @Test
    void everyAcceptedSignalIsReadOnceAcrossContinueAs() {
        Workflows<Tally, Integer> tallies =
                Workflows.register(durable, "tally", Tally.class, Integer.class, (flow, tally) -> {
                    flow.run(Step.of("open", effects::add));
                    int votes = tally.votes();
                    for (int i = 0; i < 20; i++) {
                        if (!flow.awaitSignal("vote", Boolean.class, DAYS).orElseThrow()) {
                            return votes;
                        }
                        votes++;
                    }
                    return flow.continueAs(new Tally(tally.round() + 1, votes));
                });
        Run<Integer> run =
                tallies.start("run", new Tally(0, 0), RunOptions.defaults().tag("poll", "a"));
        try (var voters = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 200).forEach(i -> voters.execute(() -> run.signal("vote", true, "v" + i)));
        }
        await().until(() -> effects.size() == 11);

        assertThat(run.signal("vote", true, "v0")).as("a repeat").isTrue();
        run.signal("vote", false);

        assertThat(tallies.start("run", new Tally(0, 0)).result(PATIENCE)).isEqualTo(200);
        assertThat(effects).as("the keys").doesNotHaveDuplicates();
        assertThat(steps(run)).hasSize(2);
        assertThat(tallies.find("poll", "a", 9)).hasSize(1);
    }

    @Test
    void continueAsDropsTheUndosAndChildrenAndRefusesAnOpenFork() {
        Workflows<String, String> echo = register("echo", (_, input) -> input);
        Run<String> run = start((flow, input) -> {
            Fork<String> step = flow.fork(noted(input));
            if (input.equals("next")) {
                throw new IOException(step.join());
            }
            assertThatThrownBy(() -> flow.continueAs("early"))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("\"input\"");
            step.join();
            return flow.continueAs(flow.child("child", echo, "next").join());
        });

        assertThat(failureOf(run)).hasMessageContaining("NEXT");
        assertThat(effects).containsExactly("input", "next", "undo NEXT");
        await().until(() -> echo.count().get(RunState.COMPLETED) == 0);
    }

    @Test
    void aRunThatOnlyEverContinuesCanBeCancelled() {
        Run<String> run = start((flow, input) -> flow.continueAs(input));

        assertThat(run.cancel()).isTrue();

        assertThat(failureOf(run).isCancelled()).isTrue();
    }
}
