package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** D13: runs are found by tag, and a deleted run leaves no row. */
class FindAndDeleteTest extends BothStoresTestBase {
    private static final List<String> TABLES = List.of(
            "run", "run_tag", "run_stream", "id_pin", "entity", "journal", "snapshot", "mail", "timer", "dead_letter");
    private static final RunOptions ADA = RunOptions.defaults().tag("customer", "ada");

    private Workflows<String, String> parts;
    private Workflows<String, String> flows;

    @BeforeEach
    void registerFlows() {
        parts = register("part", (flow, input) -> {
            flow.publish(input);
            return flow.run(noted("part"));
        });
        flows = register((flow, input) -> {
            flow.publish(input);
            flow.child("part", parts, input).join();
            return input.equals("wait")
                    ? flow.awaitSignal("go", String.class, DAYS).orElseThrow()
                    : input;
        });
    }

    private void awaitNoRows() {
        await().untilAsserted(() -> {
            for (String table : TABLES) {
                assertThat(rows("troupe_" + table)).as(table).isZero();
            }
        });
    }

    @Test
    void runsAreFoundByTagInPagesNewestFirst() {
        String longest = "🎭".repeat(127);
        IntStream.range(0, 5)
                .forEach(i -> flows.start(
                                "r" + i, "done", ADA.tag("item", "a" + i % 2).tag("item", "b"))
                        .result(PATIENCE));
        awaitWaitingAt(flows.start(longest, "wait", ADA.tag(longest, longest).tag("' --\0", "%")), "go");
        parts.start("other", "", ADA);

        List<RunSummary> first = flows.find("customer", "ada", 4);

        assertThat(first).extracting(RunSummary::id).containsExactly(longest, "r4", "r3", "r2");
        assertThat(first).extracting(RunSummary::state).startsWith(RunState.WAITING, RunState.COMPLETED);
        assertThat(flows.find("customer", "ada", first.getLast(), 4))
                .extracting(RunSummary::id)
                .containsExactly("r1", "r0");
        assertThat(flows.find("item", "a1", 9)).hasSize(2);
        assertThat(flows.find("item", "b", 9)).hasSize(5);
        assertThat(flows.find(longest, longest, 9)).hasSize(1);
        assertThat(flows.find("' --\0", "%", 9)).hasSize(1);
        assertThat(flows.find("customera", "da", 9)).isEmpty();
    }

    @Test
    void anEndedRunIsDeletedWithItsChildAndItsIdIsFreeAgain() {
        Run<String> run = flows.start("run", "wait", ADA);
        awaitWaitingAt(run, "go");
        Run<String> child = parts.get(run.status().steps().getFirst().key());
        assertThat(run.delete()).as("while it is open").isFalse();
        assertThatThrownBy(child::delete).hasMessageContaining("Delete the parent");
        run.signal("go", "on");
        run.result(PATIENCE);

        assertThat(run.delete()).isTrue();

        awaitNoRows();
        assertThat(run.delete()).isFalse();
        assertThat(flows.start("run", "again", ADA).result(PATIENCE)).isEqualTo("again");
        assertThat(run.latest(String.class)).contains("again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"wait", "done"})
    void deletingTheEntityLeavesNoGhost(String input) {
        Run<String> run = flows.start("run", input, ADA);
        await().until(() -> steps(run).contains("part COMPLETED"));

        durable.entities(flows.type()).delete("run");

        assertThat(flows.count().values()).containsOnly(0L);
        assertThat(flows.find("customer", "ada", 9)).isEmpty();
        awaitNoRows();
    }

    /** W1. */
    @Test
    void aParentDoesNotWaitToUndoAChildThatWasDeleted() {
        Run<String> run = flows.start("run", "wait");
        awaitWaitingAt(run, "go");
        durable.entities(parts.type()).delete(run.status().steps().getFirst().key());

        run.cancel();

        assertThat(failureOf(run).isCancelled()).isTrue();
        assertThat(steps(run)).startsWith("part UNDO_SKIPPED");
    }
}
