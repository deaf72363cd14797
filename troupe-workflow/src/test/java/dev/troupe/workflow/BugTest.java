package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** W5: a run is undone only when its method means it. */
class BugTest extends WorkflowTestBase {
    record Loose(Object content) {}

    static Stream<Workflow<String, String>> bugs() {
        return Stream.of(
                (_, input) -> Map.<String, String>of().get(input).strip(),
                (_, input) -> "" + (Integer) (Object) input,
                (_, input) -> input.substring(99),
                (_, input) -> "" + 1 / input.indexOf('i'),
                (_, _) -> {
                    throw new NoSuchMethodError("Bank.charge");
                },
                (_, _) -> {
                    throw new IOException("wrapped", new AssertionError());
                },
                (flow, _) -> flow.run(Step.of("pay", String.class, _ -> "")),
                (flow, _) -> flow.run(Step.of("", String.class, _ -> "")),
                (flow, _) -> "" + flow.run(Step.of("loose", Loose.class, _ -> null)),
                (flow, _) -> flow.run(Step.of("a", String.class, _ -> "").retryIf(_ -> true)),
                (flow, _) -> flow.run(Step.of("a", String.class, _ -> "").undoIfDone((_, _) -> {})),
                (flow, _) -> flow.continueAs(7),
                (_, _) -> "" + Backoff.exponential(DAYS, Duration.ofSeconds(1)).delay(1, 0),
                (_, _) -> "x".repeat(5 << 20));
    }

    @ParameterizedTest
    @MethodSource("bugs")
    void aBugMakesTheRunStuckUntilItIsFixed(Workflow<String, String> bug) {
        var fixed = new AtomicBoolean();
        Run<String> run = start((flow, input) -> {
            flow.run(noted("pay"));
            return fixed.get() ? "fixed" : bug.run(flow, input);
        });
        awaitState(run, RunState.STUCK);
        assertThat(run.status().stuck().orElseThrow()).contains("The method throws", "W5");

        fixed.set(true);
        run.retry();

        assertThat(run.result(PATIENCE)).isEqualTo("fixed");
        assertThat(effects).containsExactly("pay");
    }

    @Test
    void aStuckRunNamesTheLineAndCanBeCancelled() {
        Run<String> run = start((flow, _) -> flow.run(noted("pay")).substring(99));
        awaitState(run, RunState.STUCK);
        assertThat(run.status().stuck().orElseThrow()).contains("BugTest.java:");

        assertThat(run.cancel()).isTrue();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("pay", "undo PAY");
    }

    @Test
    void anExceptionThatTheMethodMeansFailsTheRun() {
        Run<String> run = start((flow, _) -> flow.run(noted("pay"))
                + flow.awaitSignal("go", String.class, Duration.ZERO).orElseThrow());

        assertThat(failureOf(run).causedBy(NoSuchElementException.class)).isTrue();
        assertThat(effects).containsExactly("pay", "undo PAY");
    }

    @Test
    void theSettingChoosesOtherwise() {
        Workflows<String, String> flows = register(
                WorkflowSettings.defaults().stuckOn(e -> e instanceof NumberFormatException),
                (_, input) -> "" + Integer.parseInt(input.substring(3)));

        assertThat(failureOf(flows.start("short", "")).causedBy(IndexOutOfBoundsException.class))
                .isTrue();
        awaitState(flows.start("text", "no number"), RunState.STUCK);
    }

    @Test
    void aWaitWhoseEndHasPassedIsOverAtOnce() {
        Run<String> run = start((flow, _) -> {
            flow.sleep("negative", DAYS.negated());
            flow.sleepUntil("yesterday", flow.now().minus(DAYS));
            flow.sleepUntil("long ago", Instant.MIN);
            flow.timer("never", Instant.MAX);
            return "" + flow.awaitSignal("go", String.class, DAYS.negated());
        });

        assertThat(run.result(PATIENCE)).isEqualTo("Optional.empty");
    }

    @Test
    void aLoopThatCatchesEverythingDoesNotSpin() {
        var polls = new AtomicInteger();
        var caught = new AtomicLong();
        Run<String> run = start((flow, _) -> {
            for (int i = 0; ; i++) {
                try {
                    if (flow.run(Step.of("poll-" + i, Boolean.class, _ -> polls.incrementAndGet() == 3))) {
                        return "ready";
                    }
                    flow.sleep("pause-" + i, Duration.ofMillis(1));
                } catch (Throwable _) {
                    caught.incrementAndGet();
                }
            }
        });

        assertThat(run.result(PATIENCE)).isEqualTo("ready");
        assertThat(caught).hasValueLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "join", "tell"})
    void aLoopThatCatchesTheSameExceptionForEverMakesTheRunStuck(String what) {
        Pid<String> actor = system.spawn(() -> (_, _) -> {});
        Run<String> run = start((flow, _) -> {
            Fork<Void> failed = flow.fork(failing("poll"));
            while (true) {
                try {
                    return ""
                            + switch (what) {
                                case "name" -> flow.run(failing("poll"));
                                case "join" -> failed.join();
                                default -> actor.tell("hello");
                            };
                } catch (Throwable _) {
                    // try again
                }
            }
        });

        await().untilAsserted(() -> assertThat(run.status().stuck().orElse("")).contains("keeps catching"));
    }

    /** W4. */
    @Test
    void aSignalThatWasNeverReadIsADeadLetter() {
        Run<String> run =
                start((flow, _) -> flow.awaitSignal("go", String.class, DAYS).orElseThrow());
        run.signal("typo", "lost", "s1");
        run.signal("go", "read");

        assertThat(run.result(PATIENCE)).isEqualTo("read");
        await().untilAsserted(() -> assertThat(system.deadLetters().recent())
                .extracting(DeadLetter::message)
                .containsExactly(new UnreadSignal("flow", "run", "typo", "s1")));
    }
}
