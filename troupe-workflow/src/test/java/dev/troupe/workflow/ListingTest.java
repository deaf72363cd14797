package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Listing, retention and discovery, which have SQL of their own, on both stores. */
class ListingTest {
    @Nested
    class OnSqlite extends Contract {}

    @Nested
    class OnPostgres extends Contract {
        @AutoClose
        private final TestPostgres database = TestPostgres.schema();

        @Override
        Store store() {
            return Store.postgres(database.url());
        }
    }

    abstract static class Contract extends WorkflowTestBase {
        @Test
        void runsAreListedByStateAPageAtATimeWithoutBeingWoken() {
            Workflow<String, String> method = (flow, input) -> {
                effects.add("replayed");
                return input.equals("wait")
                        ? flow.awaitSignal("go", String.class, DAYS).orElseThrow()
                        : input;
            };
            List<String> ids = List.of("a", "b'; DROP TABLE troupe_run; --", "c\0🎭", "d", "e");
            Workflows<String, String> before = register(method);
            ids.forEach(id -> before.start(id, "wait"));
            before.start("done", "now");
            register("other", method).start("z", "wait");
            restart();
            effects.clear();
            Workflows<String, String> flows = register(method);

            var listed = new ArrayList<RunSummary>();
            for (var page = flows.list(RunState.WAITING, 2); !page.isEmpty(); page = flows.list(page.getLast(), 2)) {
                listed.addAll(page);
            }

            assertThat(listed).extracting(RunSummary::id).isEqualTo(ids.reversed());
            assertThat(listed.getFirst().startedAt())
                    .isEqualTo(flows.get("e").status().startedAt());
            assertThat(flows.count())
                    .containsEntry(RunState.WAITING, 5L)
                    .containsEntry(RunState.COMPLETED, 1L)
                    .containsEntry(RunState.STUCK, 0L);
            assertThat(effects).isEmpty();
            assertThatThrownBy(() -> flows.list(RunState.WAITING, 0)).hasMessageContaining("positive");
        }

        @Test
        void anEndedRunIsDeletedWithItsChildrenAndItsIdGetsNewKeys() {
            Workflows<String, String> child = register("child", (_, input) -> input);
            Workflows<String, String> flows =
                    register(WorkflowSettings.defaults().retention(Duration.ofMillis(50)), (flow, input) -> {
                        flow.run(Step.of("note", key -> effects.add(key)));
                        return flow.child("child", child, input).join();
                    });

            for (int round = 1; round <= 2; round++) {
                int keys = round;
                Run<String> run = flows.start("run", "round " + round);
                await().until(() -> effects.size() == keys && isEmpty(flows) && isEmpty(child));
                assertThatThrownBy(run::status).isInstanceOf(NoSuchElementException.class);
            }

            assertThat(effects).doesNotHaveDuplicates();
        }

        @Test
        void endedRunsAreKeptByDefaultAndARetentionReachesThemLater() {
            Workflow<String, String> method = (flow, input) -> input.equals("wait")
                    ? flow.awaitSignal("go", String.class, DAYS).orElseThrow()
                    : Optional.of(input).filter("complete"::equals).orElseThrow();
            Workflows<String, String> before = register(method);
            List.of("complete", "fail", "wait").forEach(id -> before.start(id, id));
            assertThat(WorkflowSettings.defaults().retention()).isEmpty();
            restart();

            Workflows<String, String> flows =
                    register(WorkflowSettings.defaults().retention(Duration.ofMillis(1)), method);

            await().until(() ->
                    flows.count().values().stream().mapToLong(count -> count).sum() == 1);
            assertThat(flows.get("wait").status().state()).isEqualTo(RunState.WAITING);
        }

        private static boolean isEmpty(Workflows<?, ?> flows) {
            return flows.count().values().stream().allMatch(count -> count == 0);
        }

        @Test
        void aSystemKnowsItsWorkflowsAndAClientRunsNone() {
            Workflows<String, String> flows = register((_, input) -> input);
            Workflows<String, String> client = Workflows.client(durable, "flow", String.class, String.class);

            assertThat(client.start("run", "echo").result(PATIENCE)).isEqualTo("echo");
            assertThat(Workflows.registered(system)).containsExactly(flows);
            durable.close();
            assertThat(Workflows.registered(system)).isEmpty();
        }
    }
}
