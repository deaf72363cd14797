package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** W4: signals and sleeps. */
class WaitingTest extends WorkflowTestBase {
    sealed interface Verdict {}

    record Approved(String by) implements Verdict {}

    enum Refused implements Verdict {
        TOO_DEAR
    }

    @Test
    void earlySignalsAreKeptInOrderAcrossARestart() {
        Workflow<String, String> method = (flow, _) -> {
            flow.awaitSignal("go", String.class, DAYS);
            return flow.awaitSignal("verdict", Verdict.class, DAYS).orElseThrow() + " "
                    + flow.awaitSignal("verdict", Verdict.class, Duration.ZERO).orElseThrow();
        };
        Run<String> before = start(method);
        assertThat(before.signal("verdict", Refused.TOO_DEAR)).isTrue();
        assertThat(before.signal("verdict", new Approved("ada"))).isTrue();
        assertThat(before.status().unreadSignals()).containsExactly("verdict", "verdict");

        restart();
        Run<String> run = register(method).get("run");

        assertThat(run.signal("go", "now")).isTrue();
        assertThat(run.result(PATIENCE)).isEqualTo("TOO_DEAR Approved[by=ada]");
    }

    @Test
    void aSignalForAnUnknownOrEndedRunIsRefused() {
        Workflows<String, String> flows = register((_, input) -> input);
        Run<String> ended = flows.start("ended", "done");

        assertThat(ended.result(PATIENCE)).isEqualTo("done");
        assertThat(ended.signal("go", 1)).isFalse();
        assertThat(flows.get("unknown").signal("go", 1)).isFalse();
        assertThatThrownBy(() -> flows.get("unknown").status()).isInstanceOf(NoSuchElementException.class);
        assertThatThrownBy(() -> flows.get("unknown").result(PATIENCE)).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aSignalWithAnIdCountsOnce() {
        Run<String> run =
                start((flow, _) -> flow.awaitSignal("n", Integer.class, DAYS).orElseThrow() + " "
                        + flow.awaitSignal("n", Integer.class, DAYS).orElseThrow());

        assertThat(List.of(run.signal("n", 1, "a"), run.signal("n", 1, "a"), run.signal("n", 2, "b")))
                .containsOnly(true);

        assertThat(run.result(PATIENCE)).isEqualTo("1 2");
        assertThat(run.signal("n", 2, "b")).isTrue();
    }

    @Test
    void aSignalOfAnotherTypeHarmsNothing() {
        Run<String> run = start((flow, _) -> {
            flow.awaitSignal("go", String.class, DAYS);
            return flow.awaitSignal("verdict", Approved.class, DAYS)
                    .orElseThrow()
                    .by();
        });
        run.signal("verdict", "early, and text");
        run.signal("go", "now");

        assertThatThrownBy(() -> run.signal("verdict", 7))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("verdict", "Integer");
        run.signal("verdict", new Approved("ada"));

        assertThat(run.result(PATIENCE)).isEqualTo("ada");
        assertThat(run.status().unreadSignals()).containsExactly("verdict");
    }

    @Test
    void waitsLastTheirTimeAndThenEnd() {
        Run<String> run = start((flow, _) -> {
            Instant start = flow.now();
            flow.sleep("nap", Duration.ofMillis(30));
            Optional<String> signal = flow.awaitSignal("never", String.class, Duration.ofMillis(30));
            return signal + " " + !flow.now().isBefore(start.plusMillis(60));
        });

        assertThat(run.result(PATIENCE)).isEqualTo("Optional.empty true");
        assertThat(steps(run)).containsExactly("nap COMPLETED", "never TIMED_OUT");
    }

    @Test
    void aSleepEndsAfterARestartWithNoPrompt() {
        Workflow<String, String> method = (flow, _) -> {
            flow.sleep("nap", Duration.ofMillis(300));
            return flow.run(Step.of("after", String.class, _ -> "awake"));
        };
        start(method);

        restart();

        awaitState(register(method).get("run"), RunState.COMPLETED);
    }

    @Test
    void aResultThatIsLateTimesOutAndTheRunGoesOn() {
        Run<String> run =
                start((flow, _) -> flow.awaitSignal("go", String.class, DAYS).orElseThrow());

        for (Duration timeout : List.of(Duration.ZERO, Duration.ofMillis(10))) {
            assertThatThrownBy(() -> run.result(timeout))
                    .isInstanceOfSatisfying(
                            AskException.class, e -> assertThat(e.reason()).isEqualTo(AskException.Reason.TIMEOUT));
        }
        run.signal("go", "on");

        assertThat(run.result(PATIENCE)).isEqualTo("on");
    }

    /** G10. */
    @Test
    void aCloseEndsAMethodThatKeepsItsPlaceWithoutHavingToInterruptIt() {
        Run<String> run = start((flow, _) -> {
            try {
                IntStream.range(0, 5000).forEach(i -> flow.changed("mark-" + i));
                flow.run(Step.of("step", _ -> {}));
                return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
            } finally {
                effects.add(Thread.currentThread().isInterrupted() ? "interrupted" : "unwound");
            }
        });
        awaitWaitingAt(run, "go");

        system.close();

        assertThat(effects).hasSizeGreaterThan(1).containsOnly("unwound");
    }

    @Test
    void aWaitingRunHoldsNoThreadHoweverLongItIs() {
        var onAStack = new AtomicInteger();
        Workflows<String, String> flows = register((flow, steps) -> {
            onAStack.incrementAndGet();
            try {
                for (int i = 0; i < Integer.parseInt(steps); i++) {
                    flow.run(Step.of("step-" + i, _ -> {}));
                }
                if (flow.id().equals("listening")) {
                    flow.awaitSignal("nap", String.class, DAYS);
                }
                flow.sleep("nap", DAYS);
                return "";
            } finally {
                onAStack.decrementAndGet();
            }
        });

        awaitWaitingAt(flows.start("short", "1"), "nap");
        awaitWaitingAt(flows.start("long", "50"), "nap");
        awaitWaitingAt(flows.start("listening", "50"), "nap");

        await().until(() -> onAStack.get() == 0);
    }
}
