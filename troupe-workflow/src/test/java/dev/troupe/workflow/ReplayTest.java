package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Pid;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** W3: the method is replayed against its record. */
class ReplayTest extends WorkflowTestBase {
    record Price(long cents) {}

    private String original(WorkflowContext flow, String input) {
        flow.run(noted("a"));
        flow.run(noted("b"));
        return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
    }

    /** Leaves a run of the original waiting, and wakes it under another method. */
    private Run<String> deploy(Workflow<String, String> method) {
        awaitWaitingAt(start(this::original), "go");
        restart();
        Run<String> run = register(method).get("run");
        assertThat(run.signal("go", "went")).isTrue();
        return run;
    }

    private String stuckAt(Run<String> run) {
        awaitState(run, RunState.STUCK);
        return run.status().stuck().orElseThrow();
    }

    @Test
    void aNameUsedTwiceThrows() {
        Run<String> run = start((flow, _) -> flow.run(noted("a")) + flow.run(noted("a")));

        assertThat(stuckAt(run)).contains("\"a\" is used twice");
        assertThat(effects).containsExactly("a");
    }

    @Test
    void anotherStepMakesTheRunStuckUntilTheMethodIsPutBack() {
        Run<String> run = deploy((flow, _) -> flow.run(noted("a")) + flow.run(noted("new")));
        assertThat(stuckAt(run)).contains("call 2", "the step \"b\"", "the step \"new\"");

        restart();
        Run<String> mended = register(this::original).get("run");

        awaitState(mended, RunState.COMPLETED);
        assertThat(mended.result(PATIENCE)).isEqualTo("went");
        assertThat(effects).containsExactly("a", "b");
    }

    @Test
    void returningEarlyIsAMismatch() {
        assertThat(stuckAt(deploy((flow, _) -> flow.run(noted("a"))))).contains("the step \"b\"", "returns");
    }

    @Test
    void throwingEarlyIsAMismatchAndUndoesNothing() {
        var broken = new AtomicBoolean(true);
        Run<String> run = deploy((flow, input) -> {
            if (broken.get()) {
                throw new IllegalStateException("a bad release");
            }
            return original(flow, input);
        });
        assertThat(stuckAt(run)).contains("the step \"a\"", "a bad release");

        broken.set(false);
        run.retry();

        assertThat(run.result(PATIENCE)).isEqualTo("went");
        assertThat(effects).containsExactly("a", "b");
    }

    @Test
    void aResultThatNoLongerFitsIsAMismatch() {
        Run<String> run = deploy((flow, _) -> "" + flow.run(Step.of("a", Price.class, _ -> new Price(1))));

        assertThat(stuckAt(run)).contains("the step \"a\"", "Price");
    }

    @Test
    void aMismatchedRunCanBeCancelledBySkippingTheUndosThatAreGone() {
        Run<String> run = deploy((flow, _) -> flow.run(noted("a")));

        assertThat(run.cancel()).isTrue();
        assertThat(stuckAt(run)).contains("The undo of \"b\" cannot be found");
        assertThat(run.skipUndo("b")).isTrue();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("a", "b", "undo A");
    }

    @Test
    void aGuardedChangeLeavesOldRunsOnTheOldPathAndItsGuardCanBeRetired() {
        Workflow<String, String> guarded = (flow, _) -> {
            flow.run(noted("a"));
            flow.run(noted(flow.changed("c for b") ? "c" : "b"));
            return flow.awaitSignal("go", String.class, DAYS).orElseThrow() + " " + flow.changed("c for b");
        };
        awaitWaitingAt(start(this::original), "go");
        restart();
        Workflows<String, String> flows = register(guarded);
        flows.get("run").signal("go", "old");
        assertThat(flows.get("run").result(PATIENCE)).isEqualTo("old false");
        awaitWaitingAt(flows.start("newer", ""), "go");

        restart();
        Run<String> newer = register((flow, _) -> {
                    String a = flow.run(noted("a"));
                    flow.retired("c for b");
                    return a
                            + flow.run(noted("c"))
                            + flow.awaitSignal("go", String.class, DAYS).orElseThrow();
                })
                .get("newer");
        newer.signal("go", "!");

        assertThat(newer.result(PATIENCE)).isEqualTo("AC!");
        assertThat(effects).containsExactly("a", "b", "a", "c");
    }

    @Test
    void catchingEverythingDoesNotBreakASuspension() {
        Run<String> run = start((flow, _) -> {
            try {
                return flow.run(noted("a"));
            } catch (Throwable _) {
                return "swallowed";
            } finally {
                flow.run(noted("last"));
            }
        });

        assertThat(run.result(PATIENCE)).isEqualTo("A");
        assertThat(effects).containsExactly("a", "last");
    }

    @Test
    void theMethodCannotSendAndAStepCannotUseTheContext() {
        Pid<String> actor = system.spawn(() -> (_, message) -> effects.add(message));

        assertThat(stuckAt(
                        register("tells", (_, input) -> "" + actor.tell(input)).start("run", "")))
                .contains("outside a step");
        assertThat(failureOf(start((flow, _) -> flow.run(Step.of("outer", String.class, _ -> flow.run(noted("in")))))))
                .hasMessageContaining("outside its method");
        assertThat(effects).isEmpty();
    }

    /** The marks make the run so long that it keeps its place for seconds, however slow the machine is. */
    @Test
    void aLongRunIsNotReplayedAfterEveryStepOrWait() {
        var passes = new AtomicInteger();
        Workflows<String, String> echo = register("echo", (_, input) -> input);
        Run<String> run = start((flow, _) -> {
            passes.incrementAndGet();
            IntStream.range(0, 5000).forEach(i -> flow.changed("mark-" + i));
            long sum = 0;
            for (int i = 1; i <= 10; i++) {
                long term = i;
                sum += flow.run(Step.of("add-" + i, Long.class, _ -> term));
                flow.sleep("nap-" + i, Duration.ofMillis(1));
                sum += Long.parseLong(flow.child("child-" + i, echo, "10").join());
                flow.run(Step.of("listen-" + i, _ -> effects.add("listening")));
                sum += flow.awaitSignal("more", Integer.class, DAYS).orElseThrow();
            }
            return "" + sum;
        });
        for (int i = 1; i <= 10; i++) {
            int round = i;
            await().until(() -> effects.size() == round);
            run.signal("more", 100);
        }

        assertThat(run.result(PATIENCE)).isEqualTo("1155");
        assertThat(passes).hasValueLessThan(10);
    }

    @Test
    void aLongRunIsUndoneInReverseOrder() {
        Run<String> run = start((flow, _) -> {
            for (int i = 0; i < 50; i++) {
                flow.run(noted("" + i));
            }
            flow.run(failing("last"));
            return "";
        });

        assertThat(failureOf(run).step()).contains("last");
        assertThat(effects.subList(50, 100))
                .isEqualTo(
                        IntStream.range(0, 50).mapToObj(i -> "undo " + (49 - i)).toList());
    }

    @Test
    void aRunPastItsLimitFailsWhateverItCatches() {
        Run<String> run = start((flow, _) -> {
            flow.run(noted("a"));
            for (int i = 0; ; i++) {
                try {
                    flow.changed("change-" + i);
                } catch (RuntimeException _) {
                    return "caught";
                }
            }
        });

        assertThat(failureOf(run)).hasMessageContaining("50000 calls");
        assertThat(effects).containsExactly("a", "undo A");
    }
}
