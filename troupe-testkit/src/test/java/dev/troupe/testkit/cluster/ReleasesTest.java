package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.records.Skippable;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.SimulatedTest;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.RunState;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;

/** C5, case by case. {@link ReleaseSchedule} rolls whole releases under load. */
class ReleasesTest {
    private interface Older {
        record Add(int amount, Reply<Integer> total) {}

        record Added(int amount) {}
    }

    private interface Newer {
        record Add(int amount, String note, Reply<Integer> total) {}

        record Added(int amount, @Skippable String note) {}
    }

    private final Set<String> projected = new HashSet<>();
    private final SimulatedCluster.Main<Billing> older = (_, node) -> OlderBilling.start(node.durable(), projected);
    private final SimulatedCluster.Main<Billing> newer = (_, node) -> NewerBilling.start(node.durable(), projected);

    private static <M, E> EntityType<M> counter(
            Class<M> messages, Class<E> events, E event, Function<M, Reply<Integer>> total) {
        return EntityType.of("counter", messages, events, Integer.class, () -> new DurableActor<>() {
            @Override
            public Integer initial() {
                return 0;
            }

            @Override
            public Integer apply(Integer count, E ignored) {
                return count + 1;
            }

            @Override
            public void receive(DurableContext<M, E, Integer> ctx, M message) {
                ctx.emit(event);
                total.apply(message).send(ctx.state());
            }
        });
    }

    /** Adds to a counter under a message id, and returns its total. */
    private interface Counters extends BiFunction<String, String, Integer> {}

    private static Counters olderCounters(ActorSystem system, Cluster node) {
        var counters = node.durable()
                .entities(counter(Older.Add.class, Older.Added.class, new Older.Added(1), Older.Add::total));
        return (id, messageId) -> counters.get(id).withId(messageId).ask(total -> new Older.Add(1, total));
    }

    private static Counters newerCounters(ActorSystem system, Cluster node) {
        var counters = node.durable()
                .entities(counter(Newer.Add.class, Newer.Added.class, new Newer.Added(1, "note"), Newer.Add::total));
        return (id, messageId) -> counters.get(id).withId(messageId).ask(total -> new Newer.Add(1, null, total));
    }

    @SimulatedTest(schedules = 2)
    void afterARollbackNewerDataWaitsVisiblyAndGoesOnLater(Simulation simulation) {
        var system = new AtomicReference<ActorSystem>();
        var cluster = SimulatedCluster.start(simulation, 1, newer);
        var node = cluster.node(1);
        node.call(billing -> billing.bill("touched", "first"));
        node.deploy((started, joined) -> {
            system.set(started);
            return older.start(started, joined);
        });

        assertThat(node.<Boolean>call(billing -> billing.note("touched", "second")))
                .isTrue();
        assertThatThrownBy(() -> node.call(billing -> billing.bill("touched", "refused")))
                .hasMessageContaining("a newer release wrote")
                .isInstanceOfSatisfying(
                        AskException.class, e -> assertThat(e.mayHaveRun()).isFalse());
        assertThat(node.<List<String>>call(billing -> billing.bill("untouched", "own")))
                .containsExactly("own");
        simulation.advance(Duration.ofSeconds(30));
        assertThat(ClusterStatus.of(system.get()).orElseThrow().refusedShards())
                .singleElement()
                .matches(shard -> shard.waiting() && "touched".equals(shard.entity()));

        cluster.add(newer);
        simulation.advance(Duration.ofSeconds(1));

        assertThat(node.<List<String>>call(billing -> billing.bill("touched", "third")))
                .containsExactly("first", "second", "reminder second", "third");
        assertThat(node.<Integer>call(Billing::deadLetters)).isZero();
    }

    @SimulatedTest(schedules = 3)
    void aNewerReleasesMailWaitsInOrderWhileOnlyOlderNodesHostItsType(Simulation simulation) {
        var cluster = SimulatedCluster.start(simulation, 2, older);
        var client = cluster.add((_, node) -> NewerBilling.client(node.durable()));
        client.call(billing -> billing.note("a", "newer"));
        cluster.node(1).call(billing -> billing.note("a", "older"));
        assertThatThrownBy(() -> client.call(billing -> billing.bill("b", "refused")))
                .hasMessageContaining("a newer release wrote");
        simulation.advance(Duration.ofSeconds(30));

        cluster.node(2).deploy(newer);
        simulation.advance(Duration.ofSeconds(1));

        assertThat(client.<List<String>>call(billing -> billing.bill("a", "last")))
                .containsSubsequence("newer", "older", "last");
        assertThat(client.<Integer>call(Billing::deadLetters)).isZero();
    }

    @SimulatedTest(schedules = 3)
    void anOlderNodesRetryOfWhatANewerOneSentIsARepeat(Simulation simulation) {
        var cluster = SimulatedCluster.<Counters>start(simulation, 1, ReleasesTest::newerCounters);
        List<String> ids = List.of("a", "b", "c", "d", "e", "f");
        ids.forEach(id -> cluster.call(counters -> counters.apply(id, "once")));

        var oldNode = cluster.add(ReleasesTest::olderCounters);
        cluster.heal();

        assertThat(ids)
                .allSatisfy(id -> assertThat(oldNode.<Integer>call(counters -> counters.apply(id, "once")))
                        .isOne());
    }

    @SimulatedTest(schedules = 1)
    void aSkippableFieldRollsBackWithNoPause(Simulation simulation) {
        var node = SimulatedCluster.<Counters>start(simulation, 1, ReleasesTest::newerCounters)
                .node(1);
        node.call(counters -> counters.apply("a", "first"));

        node.deploy(ReleasesTest::olderCounters);

        assertThat(node.<Integer>call(counters -> counters.apply("a", "second")))
                .isEqualTo(2);
    }

    @SimulatedTest(schedules = 3)
    void aRunThatANewerReleaseBeganIsStuckAfterARollbackAndGoesOnLater(Simulation simulation) {
        var cluster = SimulatedCluster.start(simulation, 1, newer);
        var node = cluster.node(1);
        cluster.run(billing -> billing.startOrder("o"));
        node.deploy(older);
        node.call(billing -> billing.approve("o"));
        simulation.advance(Duration.ofSeconds(1));
        assertThat(node.<RunState>call(billing -> billing.state("o"))).isEqualTo(RunState.STUCK);

        cluster.add(newer);

        assertThat(node.<String>call(billing -> billing.result("o", Duration.ofMinutes(2))))
                .isEqualTo("o 5 ann");
    }

    @SimulatedTest(schedules = 5)
    void anOlderHostDoesNotPassOverAnEarlySignalWithANewField(Simulation simulation) {
        var cluster = SimulatedCluster.start(simulation, 1, older);
        var client = cluster.add((_, node) -> NewerBilling.client(node.durable()));
        simulation.concurrently(
                () -> cluster.node(1).call(billing -> {
                    billing.startOrder("o");
                    return true;
                }),
                () -> {
                    while (!client.call(billing -> billing.approve("o"))) {
                        simulation.sleep(Duration.ofMillis(1));
                    }
                });
        simulation.advance(Duration.ofSeconds(1));
        assertThat(client.<RunState>call(billing -> billing.state("o"))).isEqualTo(RunState.STUCK);

        cluster.add(newer);

        assertThat(client.<String>call(billing -> billing.result("o", Duration.ofMinutes(2))))
                .isEqualTo("o 5 ann");
    }
}
