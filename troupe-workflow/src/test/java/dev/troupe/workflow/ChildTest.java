package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** W1 across child workflows. */
class ChildTest extends WorkflowTestBase {
    private Workflows<String, String> legs() {
        return register("leg", (flow, input) -> {
            String booked = flow.run(noted(input));
            if (input.startsWith("bad")) {
                flow.run(failing("confirm"));
            } else if (input.startsWith("slow")) {
                flow.awaitSignal("go", String.class, DAYS);
            }
            return booked;
        });
    }

    @Test
    void aParentGetsItsChildrensResultsAcrossARestart() {
        Workflows<String, String> first = legs();
        Run<String> before = start((flow, _) -> trip(flow, first));
        await().until(() ->
                first.count().get(RunState.COMPLETED) == 1 && first.count().get(RunState.WAITING) == 1);
        StepStatus slow = before.status().steps().getFirst();

        restart();
        Workflows<String, String> legs = legs();
        Run<String> run = register((flow, _) -> trip(flow, legs)).get("run");
        legs.get(slow.key()).signal("go", "");

        assertThat(run.result(PATIENCE)).isEqualTo("SLOW QUICK");
        assertThat(slow.childWorkflow()).contains("leg");
        assertThat(effects).containsExactlyInAnyOrder("slow", "quick");
    }

    private static String trip(WorkflowContext flow, Workflows<String, String> legs) {
        Fork<String> out = flow.child("out", legs, "slow");
        Fork<String> back = flow.child("back", legs, "quick");
        return out.join() + " " + back.join();
    }

    @Test
    void aFailingChildUndoesItselfAndThenItsParentUndoesTheRest() {
        Workflows<String, String> legs = legs();
        Run<String> run = start((flow, _) -> {
            flow.run(noted("a"));
            flow.child("out", legs, "good").join();
            flow.run(noted("b"));
            return flow.child("back", legs, "bad").join();
        });

        assertThat(failureOf(run)).hasMessageContainingAll("\"back\"", "confirm broke");
        assertThat(effects).containsExactly("a", "good", "b", "bad", "undo BAD", "undo B", "undo GOOD", "undo A");
        assertThat(steps(run)).containsExactly("a UNDONE", "out UNDONE", "b UNDONE", "back FAILED");
        assertThat(legs.count()).containsEntry(RunState.CANCELLED, 1L).containsEntry(RunState.FAILED, 1L);
    }

    @Test
    void cancellingAParentCancelsItsChildFirst() {
        Workflows<String, String> legs = legs();
        Run<String> run = start((flow, _) ->
                flow.run(noted("a")) + flow.child("out", legs, "slow").join());
        await().until(() -> legs.count().get(RunState.WAITING) == 1);

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(effects).containsExactly("a", "slow", "undo SLOW", "undo A");
    }

    @Test
    void childrenWithLargeInputsAreStartedOverSeveralTurns() {
        Workflows<String, String> measure = register("measure", (_, input) -> "" + input.length());
        String large = "x".repeat(3_000_000);
        Run<String> run = start((flow, _) -> {
            List<Fork<String>> forks = IntStream.range(0, 7)
                    .mapToObj(i -> flow.child("part-" + i, measure, large))
                    .toList();
            return ""
                    + forks.stream()
                            .mapToLong(fork -> Long.parseLong(fork.join()))
                            .sum();
        });

        assertThat(run.result(PATIENCE)).isEqualTo("21000000");
    }
}
