package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A history that is rewritten as one journal row loses nothing. */
class CompactionTest extends BothStoresTestBase {
    @Test
    void anEndedRunTakesOneRowAndShowsTheSameSteps() throws SQLException {
        Workflows<String, String> echo = register("echo", (_, input) -> input);
        Run<String> run = start((flow, _) -> {
            flow.changed("guard");
            flow.first(flow.timer("nap", Duration.ofMillis(1)), flow.fork(noted("é🎭")))
                    .join();
            flow.child("child", echo, "").join();
            try {
                flow.run(failing("card").retry(2, Backoff.none()).undo((_, _) -> {}));
            } catch (StepFailedException _) {
                flow.awaitSignal("late", String.class, Duration.ZERO);
            }
            return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
        });
        awaitWaitingAt(run, "go");
        await().until(() -> steps(run).containsAll(List.of("nap COMPLETED", "é🎭 COMPLETED")));
        run.signal("unread", 1);
        RunStatus open = run.status();

        run.signal("go", "done", "s1");

        assertThat(run.result(PATIENCE)).isEqualTo("done");
        assertThat(rows("troupe_journal")).as("of the run and its child").isEqualTo(2);
        assertThat(rows("troupe_feed")).isZero();
        RunStatus ended = run.status();
        assertThat(ended.steps()).startsWith(open.steps().subList(0, 6).toArray(StepStatus[]::new));
        assertThat(ended)
                .usingRecursiveComparison()
                .ignoringFields("state", "endedAt", "steps")
                .isEqualTo(open);
        restart();
        Workflows<String, String> flows = register((_, _) -> "");
        assertThat(flows.get("run").signal("go", "done", "s1")).as("a repeat").isTrue();
        assertThat(Durable.verify(store(), flows.type())).isEmpty();
    }

    /** The undos get the results that a replay reads from the packed row of the child. */
    @Test
    void namesAndResultsThatStartAlikeComeBackWhole() {
        List<String> texts = List.of("ab", "abc", "a", "é", "ê", "b".repeat(300), "b".repeat(200) + "c");
        Workflow<String, String> part = (flow, _) -> {
            for (String text : texts) {
                String name = text.substring(0, Math.min(text.length(), 150 + texts.indexOf(text)));
                for (String suffix : List.of("", "+")) {
                    flow.run(Step.of(name + suffix, String.class, _ -> text)
                            .undo((_, result) -> effects.add(result.orElseThrow())));
                }
                flow.sleep(name + " nap", Duration.ZERO);
            }
            return "";
        };
        Supplier<Run<String>> deploy = () -> {
            Workflows<String, String> parts = register("part", part);
            return start(
                    (flow, _) -> flow.child("part", parts, "").join() + flow.awaitSignal("go", String.class, DAYS));
        };
        awaitWaitingAt(deploy.get(), "go");
        restart();
        Run<String> run = deploy.get();

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects)
                .containsExactlyElementsOf(texts.reversed().stream()
                        .flatMap(text -> Stream.of(text, text))
                        .toList());
    }

    @Test
    void aFailedRunWithNoChildKeepsItsKeysTraceTagsAndUndos() {
        Workflows<String, String> flows =
                register((flow, _) -> flow.run(noted("a")) + flow.awaitSignal("go", String.class, DAYS));
        Run<String> run = flows.start("run", "input", RunOptions.defaults().tag("a", "b"));
        awaitWaitingAt(run, "go");
        RunStatus open = run.status();

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        RunStatus ended = run.status();
        assertThat(steps(run)).containsExactly("a UNDONE", "go CANCELLED");
        assertThat(ended.state()).isEqualTo(RunState.CANCELLED);
        assertThat(ended.traceId()).isEqualTo(open.traceId());
        assertThat(ended.steps().getFirst().key())
                .isEqualTo(open.steps().getFirst().key());
        restart();
        assertThat(failureOf(start((_, _) -> "")).isCancelled())
                .as("the same input")
                .isTrue();
    }

    /** W1. */
    @Test
    void aCompactedChildIsReplayedToBeUndone() {
        Runnable deploy = () -> {
            Workflows<String, String> parts = register("part", (flow, _) -> {
                try {
                    return flow.run(Step.of(
                            "card", String.class, _ -> Optional.<String>empty().orElseThrow()));
                } catch (StepFailedException e) {
                    Fork<String> invoice = flow.fork(noted(e.causedBy(NoSuchElementException.class) ? "invoice" : "?"));
                    flow.first(flow.timer("never", DAYS), invoice);
                    return invoice.join();
                }
            });
            register((flow, _) -> flow.child("part", parts, "").join() + flow.awaitSignal("go", String.class, DAYS));
        };
        deploy.run();
        awaitWaitingAt(
                Workflows.client(durable, "flow", String.class, String.class).start("run", ""), "go");
        restart();
        deploy.run();
        Run<String> run =
                Workflows.client(durable, "flow", String.class, String.class).get("run");

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("invoice", "undo INVOICE");
    }

    @Test
    void theJournalOfARunThatContinuesStaysShortAndIsReadableThroughout() throws SQLException {
        Workflow<String, String> method = (flow, round) -> {
            flow.run(Step.of("work", _ -> {}));
            return round.length() < 50
                    ? flow.continueAs(round + "+")
                    : flow.awaitSignal("early", String.class, DAYS).orElseThrow()
                            + flow.awaitSignal("go", String.class, DAYS).orElseThrow();
        };
        Run<String> before = start(method);
        before.signal("early", "kept, ");
        awaitWaitingAt(before, "go");
        assertThat(rows("troupe_journal")).isLessThan(5);
        restart();
        Run<String> run = start(method);

        run.signal("go", "and done");

        assertThat(run.result(PATIENCE)).isEqualTo("kept, and done");
    }
}
