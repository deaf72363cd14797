package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Backoff;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** W2: attempts, keys, timeouts and the bound on concurrent steps. */
class StepTest extends WorkflowTestBase {
    record Parcel(String label, List<Integer> weights) {}

    record Loose(Object content) {}

    private static final class Vendor {
        static final class TimeoutException extends Exception {}
    }

    @Test
    void stepsRunInOrderAndPassOnTheirResults() {
        Run<String> run = start((flow, input) -> {
            Parcel parcel = flow.run(Step.of("pack", Parcel.class, _ -> new Parcel(input, List.of(2, 3))));
            long weight = flow.run(Step.of("weigh", long.class, _ -> 5L));
            String nothing = flow.run(Step.of("look", String.class, _ -> null));
            flow.run(Step.of("send", _ -> effects.add(parcel + " " + weight + " " + nothing)));
            return flow.id() + " is done";
        });

        assertThat(run.result(PATIENCE)).isEqualTo("run is done");
        assertThat(run.result(Duration.ZERO)).isEqualTo("run is done");
        assertThat(effects).containsExactly("Parcel[label=input, weights=[2, 3]] 5 null");
        assertThat(steps(run)).containsExactly("pack COMPLETED", "weigh COMPLETED", "look COMPLETED", "send COMPLETED");
    }

    @Test
    void theSameIdIsTheSameRun() {
        Workflows<String, String> flows = register((flow, _) -> flow.run(noted("a")));

        assertThat(flows.start("run", "input").result(PATIENCE)).isEqualTo("A");
        assertThat(flows.start("run", "input").result(PATIENCE)).isEqualTo("A");
        assertThatThrownBy(() -> flows.start("run", "other"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("another input");
        assertThat(effects).containsExactly("a");
    }

    @Test
    void aWorkflowMayHaveNoInputAndNoResult() {
        Workflows<Void, Void> flows = Workflows.register(
                durable, "bare", Void.class, Void.class, (flow, _) -> flow.run(Step.of("a", _ -> effects.add("a"))));

        assertThat(flows.start("run", null).result(PATIENCE)).isNull();
        assertThat(effects).containsExactly("a");
    }

    @Test
    void forksRunAtTheSameTime() {
        var both = new CountDownLatch(2);
        Step.Work<String> meet = _ -> {
            both.countDown();
            both.await();
            return "met";
        };

        Run<String> run = start((flow, _) -> {
            Fork<String> left = flow.fork(Step.of("left", String.class, meet));
            Fork<String> right = flow.fork(Step.of("right", String.class, meet));
            left.join();
            return right.join() + flow.run(Step.of("after", String.class, _ -> " " + left.join()));
        });

        assertThat(run.result(PATIENCE)).isEqualTo("met met");
    }

    @Test
    void everyAttemptAndTheUndoGetOneKeyThatNoOtherStepHas() {
        Workflow<String, String> method = (flow, _) -> {
            flow.run(Step.of("first", key -> effects.add(key)));
            flow.run(Step.of("second", key -> {
                        effects.add(key);
                        throw new IOException("down");
                    })
                    .retry(3, Backoff.none())
                    .undo((key, _) -> effects.add(key)));
            return "";
        };
        Workflows<String, String> flows = register(method);

        for (Run<String> run : List.of(
                flows.start("a", ""),
                flows.start("b", ""),
                register("other", method).start("a", ""))) {
            assertThat(failureOf(run)).hasMessageContaining("down");
            StepStatus second = run.status().steps().getLast();
            assertThat(effects).filteredOn(second.key()::equals).hasSize(4);
            assertThat(second.attemptCount()).isEqualTo(3);
            assertThat(second.attempts())
                    .extracting(StepStatus.Attempt::undo)
                    .containsExactly(false, false, false, true);
        }
        assertThat(Set.copyOf(effects)).hasSize(6).allMatch(key -> key.matches("[0-9a-f]{32}_[0-9]{6}"));
    }

    @Test
    void aStepIsRetriedOnlyIfItSaysSoAndOnlyForWhatItSays() {
        Run<String> run = start((flow, _) -> {
            Step<Void> picky = Step.of("picky", _ -> {
                        effects.add("picky");
                        throw effects.size() < 3 ? new IOException() : new UncheckedIOException(new IOException("x"));
                    })
                    .retry(10, Backoff.exponential(Duration.ofMillis(1), Duration.ofMillis(5)))
                    .retryIf(e -> e instanceof IOException);
            try {
                flow.run(picky);
            } catch (StepFailedException e) {
                assertThat(e.causedBy(UncheckedIOException.class) && e.causedBy(IOException.class))
                        .isTrue();
                assertThat(e.causedBy(TimeoutException.class)).isFalse();
            }
            flow.run(failing("plain"));
            return "";
        });

        assertThat(failureOf(run).step()).contains("plain");
        assertThat(run.status().steps()).extracting(StepStatus::attemptCount).containsExactly(3, 1);
    }

    @Test
    void aFailureIsNotTakenForAnotherClassOfTheSameName() {
        WorkflowFailedException failure = failureOf(start((flow, _) -> flow.run(Step.of("a", String.class, _ -> {
            throw new Vendor.TimeoutException();
        }))));

        assertThat(failure.causedBy(Vendor.TimeoutException.class)).isTrue();
        assertThat(failure.causedBy(TimeoutException.class)).isFalse();
    }

    @Test
    void aWaitBetweenAttemptsSurvivesARestart() {
        Workflow<String, String> method = (flow, _) -> {
            flow.run(failing("flaky").retry(2, (_, _) -> DAYS));
            return "";
        };
        awaitWaitingAt(start(method), "flaky");

        restart();
        Run<String> run = start(method);

        assertThat(run.status().state()).isEqualTo(RunState.WAITING);
        StepStatus step = run.status().steps().getFirst();
        assertThat(step.attemptCount()).isEqualTo(1);
        assertThat(step.dueAt()).isEqualTo(step.attempts().getFirst().endedAt().map(end -> end.plus(DAYS)));
    }

    @Test
    void aHungStepTimesOutAndIsUndone() {
        Run<String> run = start((flow, _) -> flow.run(Step.of("hang", String.class, _ -> {
                    new CountDownLatch(1).await();
                    return "";
                })
                .timeout(Duration.ofMillis(20))
                .retry(2, Backoff.none())
                .undo((_, result) -> effects.add("undo " + result))));

        assertThat(failureOf(run).causedBy(TimeoutException.class)).isTrue();
        assertThat(run.status().steps().getFirst().attemptCount()).isEqualTo(2);
        assertThat(effects).endsWith("undo Optional.empty");
    }

    @Test
    void aStepThatIgnoresItsTimeoutIsLeftBehindAndUndoneAgainIfItEverEnds() {
        var release = new Semaphore(0);
        Run<String> run = register(WorkflowSettings.defaults().maxConcurrentSteps(1), (flow, _) -> {
                    flow.run(Step.of("deaf", _ -> {
                                release.acquireUninterruptibly();
                                effects.add("late effect");
                            })
                            .timeout(Duration.ofMillis(200))
                            .undo((_, _) -> effects.add("undo")));
                    return "";
                })
                .start("run", "");
        assertThat(failureOf(run)).hasMessageContaining("ignores the interrupt");
        assertThat(effects).containsOnly("undo");

        release.release();

        await().untilAsserted(() -> assertThat(effects).endsWith("late effect", "undo"));
        awaitState(run, RunState.FAILED);
    }

    @Test
    void concurrentStepsAreBoundedAndCancellingEmptiesTheLine() {
        var running = new AtomicInteger();
        var most = new AtomicInteger();
        var release = new CountDownLatch(1);
        Workflows<String, String> flows = register(WorkflowSettings.defaults().maxConcurrentSteps(3), (flow, input) -> {
            for (int i = 0; i < 10; i++) {
                flow.fork(Step.of("work-" + i, _ -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    release.await();
                    effects.add(input);
                    running.decrementAndGet();
                }));
            }
            return "done";
        });
        Run<String> first = flows.start("first", "first");
        await().until(() -> running.get() == 3);
        Run<String> second = flows.start("second", "second");

        assertThat(second.cancel()).isTrue();
        assertThat(failureOf(second).isCancelled()).isTrue();
        release.countDown();

        assertThat(first.result(PATIENCE)).isEqualTo("done");
        assertThat(effects).hasSize(10).containsOnly("first");
        assertThat(most).hasValue(3);
    }

    @Test
    void aShutdownFailsNoStep() {
        var entered = new CountDownLatch(1);
        var closing = new AtomicBoolean();
        Workflow<String, String> method = (flow, _) -> flow.run(Step.of("slow", String.class, _ -> {
            if (!closing.get()) {
                entered.countDown();
                new CountDownLatch(1).await();
            }
            return "done";
        }));
        start(method);
        await().until(() -> entered.getCount() == 0);

        closing.set(true);
        restart();

        assertThat(register(method).get("run").result(PATIENCE)).isEqualTo("done");
    }

    @Test
    void whatCannotBeStoredIsRefusedByName() {
        assertThatThrownBy(() -> Workflows.register(durable, "loose", Loose.class, String.class, (_, _) -> ""))
                .hasMessageContaining("Loose.content");
        assertThatThrownBy(() -> Step.of("loose", Loose.class, _ -> null)).hasMessageContaining("Loose.content");
        assertThatThrownBy(() -> Step.of("", _ -> {})).hasMessageContaining("1 to 255");
        assertThatThrownBy(() -> failing("a").timeout(Duration.ZERO)).hasMessageContaining("positive");
        assertThatThrownBy(() -> failing("a").retry(0, Backoff.none())).hasMessageContaining("positive");
        assertThatThrownBy(() -> WorkflowSettings.defaults().maxConcurrentSteps(0))
                .hasMessageContaining("positive");

        Workflows<String, String> flows = register((flow, _) -> flow.run(Step.of("big", String.class, _ -> {
                    effects.add("big");
                    return "x".repeat(5 << 20);
                })
                .retry(3, Backoff.none())
                .undo((_, _) -> effects.add("undo"))));
        assertThatThrownBy(() -> flows.start("run", "x".repeat(5 << 20))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> register((_, _) -> "")).hasMessageContaining("flow");
        assertThat(failureOf(flows.start("run", ""))).hasMessageContaining("limit");
        assertThat(effects).containsExactly("big", "undo");
    }
}
