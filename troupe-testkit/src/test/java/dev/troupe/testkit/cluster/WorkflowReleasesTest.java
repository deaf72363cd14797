package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import dev.troupe.Reply;
import dev.troupe.cluster.RemoteException;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.SimulatedTest;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a run does must not depend on which node, or which release, happens to have it. */
@SuppressWarnings("SameNameButDifferent") // each release has its own records
class WorkflowReleasesTest {
    interface Older {
        sealed interface Decision {}

        record Approved() implements Decision {}
    }

    interface Newer {
        sealed interface Decision {}

        record Approved() implements Decision {}

        record Escalated() implements Decision {}
    }

    private static SimulatedCluster.Main<Workflows<String, String>> deciding(Class<?> decisions) {
        return (_, node) -> Workflows.register(node.durable(), "review", String.class, String.class, (flow, _) -> {
            flow.sleep("prepare", Duration.ofSeconds(5));
            return flow.signal("decision", decisions).join().toString();
        });
    }

    @SimulatedTest(schedules = 2)
    void c5ASignalOfANewSubtypeIsTakenOnceANewerReleaseReturns(Simulation simulation) {
        var cluster = SimulatedCluster.start(simulation, 1, deciding(Newer.Decision.class));
        var node = cluster.node(1);
        node.call(reviews -> reviews.start("r", "text").signal("decision", new Newer.Escalated()));
        node.deploy(deciding(Older.Decision.class));
        simulation.advance(Duration.ofSeconds(20));
        assertThat(node.app().count()).containsEntry(RunState.WAITING, 1L);

        node.deploy(deciding(Newer.Decision.class));
        simulation.advance(Duration.ofSeconds(40));

        assertThat(node.app().count()).as("counting loads no run").containsEntry(RunState.COMPLETED, 1L);
    }

    private record Take(Reply<Void> done) {}

    private static final class SoldOut extends RuntimeException {}

    /** It refuses the first attempt. */
    private record Shelf(List<String> refused) implements StateActor<Take, Boolean> {
        @Override
        public Boolean initial() {
            return false;
        }

        @Override
        public void receive(StateContext<Take, Boolean> ctx, Take take) {
            if (refused.contains(ctx.id())) {
                take.done().send(null);
            } else {
                refused.add(ctx.id());
                take.done().fail(new SoldOut());
            }
        }
    }

    @SimulatedTest(schedules = 2)
    void retryIfSeesTheSameFailureWhereverTheEntityIs(Simulation simulation) {
        List<String> refused = new ArrayList<>();
        List<Exception> tested = new ArrayList<>();
        var type = EntityType.ofState("shelf", Take.class, Boolean.class, () -> new Shelf(refused));
        var cluster = SimulatedCluster.start(simulation, 2, (_, node) -> {
            DurableEntities<Take> shelves = node.durable().entities(type);
            return Workflows.register(node.durable(), "order", String.class, String.class, (flow, item) -> {
                flow.run(Step.call("take", shelves.get(item), Take::new)
                        .retry(2, Backoff.exponential(Duration.ofMillis(1), Duration.ofMillis(2)))
                        .retryIf(e -> tested.add(e) && e instanceof AskException ask && ask.causedBy(SoldOut.class)));
                return item;
            });
        });
        cluster.heal();

        for (int i = 0; i < 12; i++) {
            String item = "item-" + i;
            assertThat(cluster.<String>call(
                            orders -> orders.start("for " + item, item).result(Duration.ofSeconds(5))))
                    .isEqualTo(item);
        }

        assertThat(tested)
                .hasSize(12)
                .allSatisfy(e -> assertThat(e.getCause())
                        .isInstanceOfSatisfying(
                                RemoteException.class,
                                cause -> assertThat(cause.className()).isEqualTo(SoldOut.class.getName())));
    }
}
