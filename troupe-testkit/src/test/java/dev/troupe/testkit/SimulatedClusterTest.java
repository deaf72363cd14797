package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The simulated cluster as its users see it. */
class SimulatedClusterTest {
    private sealed interface Message {}

    private record Add(int amount, Reply<Integer> total) implements Message {}

    private record AddLater(Duration delay, Reply<Void> set) implements Message {}

    private record Get(Reply<Integer> total) implements Message {}

    private record Bonus() implements Message {}

    private record Added(int amount) {}

    private static final EntityType<Message> COUNTER =
            EntityType.of("counter", Message.class, Added.class, Integer.class, () -> new DurableActor<>() {
                @Override
                public Integer initial() {
                    return 0;
                }

                @Override
                public Integer apply(Integer total, Added added) {
                    return total + added.amount();
                }

                @Override
                public void receive(DurableContext<Message, Added, Integer> ctx, Message message) {
                    switch (message) {
                        case Add(int amount, var total) -> {
                            ctx.emit(new Added(amount));
                            total.send(ctx.state());
                        }
                        case AddLater(var delay, var set) -> {
                            ctx.after("bonus", delay, new Bonus());
                            set.send(null);
                        }
                        case Get(var total) -> total.send(ctx.state());
                        case Bonus() -> ctx.emit(new Added(100));
                    }
                }
            });

    private static SimulatedCluster<DurableEntities<Message>> counters(Simulation simulation) {
        return SimulatedCluster.start(
                simulation, 3, (_, cluster) -> cluster.durable().entities(COUNTER));
    }

    private static int add(Pid<Message> counter, int amount) {
        return counter.ask(total -> new Add(amount, total));
    }

    private static void addFiveTimes(Simulation simulation, boolean withIds) {
        var cluster = counters(simulation);
        cluster.injectFaults(5, 30);
        for (String id : List.of("1", "2", "3", "4", "5")) {
            cluster.run(counters -> add(withIds ? counters.get("c").withId(id) : counters.get("c"), 1));
        }
        cluster.heal();
        assertThat(cluster.<Integer>call(counters -> add(counters.get("c"), 0))).isEqualTo(5);
    }

    @Test
    void itFindsARetryWithoutAnIdAndTheSeedReplaysThat() {
        var failure = catchThrowableOfType(
                AssertionError.class, () -> Simulation.explore(200, simulation -> addFiveTimes(simulation, false)));
        long seed = Long.parseLong(failure.getMessage().replaceFirst("(?s).*?seed (\\d+).*", "$1"));

        assertThatThrownBy(() -> Simulation.replay(seed, simulation -> addFiveTimes(simulation, false)))
                .hasMessage(failure.getMessage());
        Simulation.replay(seed, simulation -> addFiveTimes(simulation, true));
    }

    @SimulatedTest(schedules = 3)
    void c3AKilledNodesEntitiesRunElsewhereWithinTenSeconds(Simulation simulation) {
        var cluster = counters(simulation);
        cluster.heal();
        Instant killed = simulation.clock().instant();

        cluster.node(1).kill(Duration.ofHours(1));
        for (int id = 0; id < 12; id++) {
            String counter = "c" + id;
            cluster.run(counters -> add(counters.get(counter).withId("once"), 1));
        }

        assertThat(Duration.between(killed, simulation.clock().instant()))
                .isBetween(Duration.ofSeconds(4), Duration.ofSeconds(10));
        cluster.node(1).kill(Duration.ZERO);
    }

    @SimulatedTest(schedules = 3)
    void c2APausedNodeComesBackUnderANewId(Simulation simulation) {
        var cluster = counters(simulation);
        long before = cluster.node(1).cluster().nodeId();

        cluster.node(1).pause(Duration.ofSeconds(10));
        simulation.advance(Duration.ofSeconds(9));
        assertThat(cluster.node(2).cluster().nodes())
                .extracting(NodeInfo::name)
                .containsExactlyInAnyOrder("node-2", "node-3");
        cluster.heal();

        assertThat(cluster.node(1).cluster().nodeId()).isGreaterThan(before);
    }

    @SimulatedTest(schedules = 5)
    void noHealthyNodeIsExpelledByAJoinAfterAnOutageOrByAJumpOfTheDatabasesClock(Simulation simulation) {
        var cluster = counters(simulation);
        List<Long> ids =
                cluster.nodes().stream().map(node -> node.cluster().nodeId()).toList();

        cluster.loseDatabase(Duration.ofSeconds(20));
        simulation.advance(Duration.ofSeconds(19));
        cluster.add((_, node) -> node.durable().entities(COUNTER));
        simulation.advance(Duration.ofSeconds(10));
        cluster.skewDatabaseClock(Duration.ofHours(1));
        simulation.advance(Duration.ofSeconds(10));

        assertThat(cluster.node(4).cluster().nodes()).extracting(NodeInfo::id).containsAll(ids);
    }

    /** The owner's lease runs by its own clock, so it accepts wake-ups while another node has its shard already. */
    @SimulatedTest(schedules = 20)
    void g2AnAskFollowsAStoredTellWhoseWakeUpWentToANodeThatWasDeclaredDead(Simulation simulation) {
        var cluster = SimulatedCluster.start(
                simulation, 2, (_, node) -> node.durable().entities(COUNTER));
        var sender = cluster.add((_, node) -> node.durable().client(COUNTER));
        cluster.heal();
        List<String> ids = IntStream.range(0, 6).mapToObj(id -> "c" + id).toList();
        sender.call(counters -> ids.stream().map(id -> add(counters.get(id), 0)).toList());
        cluster.node(1).loseDatabase(Duration.ofSeconds(4));
        cluster.node(2).delayLink(sender, Duration.ofMillis(300), Duration.ofSeconds(1));

        cluster.node(1).declareDead();
        cluster.node(2)
                .call(counters -> ids.stream()
                        .map(id -> counters.get(id).askAsync((Reply<Integer> total) -> new Add(0, total)))
                        .toList());
        simulation.concurrently(ids.stream()
                .<Simulation.Client>map(id -> () -> {
                    simulation.sleep(Duration.ofMillis(simulation.random().nextInt(500)));
                    sender.call(counters -> counters.get(id).tell(new Bonus()));
                    simulation.advance(Duration.ofMillis(600));
                    assertThat(sender.<Integer>call(counters -> add(counters.get(id), 0)))
                            .isEqualTo(100);
                })
                .toArray(Simulation.Client[]::new));
    }

    /** Without the fence, the old owner's commit lands under a new owner that has loaded the entity already. */
    @SimulatedTest(schedules = 20)
    void c2ANodeThatWakesInMidCommitAfterItsDeathConfirmsNothing(Simulation simulation) throws InterruptedException {
        var cluster = SimulatedCluster.start(
                simulation, 2, (_, node) -> node.durable().entities(COUNTER));
        cluster.heal();
        List<String> ids = IntStream.range(0, 6).mapToObj(id -> "c" + id).toList();
        Duration timeout = Duration.ofMillis(1500); // an ask that had not begun must not reach the new owner afterwards
        var answers = cluster.node(1)
                .call(counters -> ids.stream()
                        .map(id -> counters.get(id).<Integer>askAsync(total -> new Add(1, total), timeout))
                        .toList());
        simulation.sleep(Duration.ofNanos(simulation.random().nextLong(5_000_000)));

        cluster.node(1).pause(Duration.ofSeconds(2));
        cluster.node(1).declareDead();
        simulation.advance(Duration.ofSeconds(1));
        Function<DurableEntities<Message>, List<Integer>> read = counters ->
                ids.stream().map(id -> counters.get(id).<Integer>ask(Get::new)).toList();
        List<Integer> atTakeover = cluster.node(2).call(read);
        simulation.advance(Duration.ofSeconds(2));
        cluster.heal();

        assertThat(cluster.call(read))
                .as("C2: nothing is stored behind the new owner")
                .isEqualTo(atTakeover);
        for (int i = 0; i < ids.size(); i++) {
            assertThat(answers.get(i).isCompletedExceptionally() || atTakeover.get(i) == 1)
                    .as("C2: %s was confirmed only if stored", ids.get(i))
                    .isTrue();
        }
    }

    @SimulatedTest(schedules = 2)
    void aMonthCanBeSkipped(Simulation simulation) {
        var cluster = counters(simulation);
        cluster.run(counters -> counters.get("c").call(set -> new AddLater(Duration.ofDays(30), set)));

        simulation.advance(Duration.ofMinutes(1));
        cluster.skipTime(Duration.ofDays(29));
        simulation.advance(Duration.ofSeconds(10));
        assertThat(cluster.<Integer>call(counters -> add(counters.get("c"), 0))).isZero();
        cluster.skipTime(Duration.ofDays(1));
        simulation.advance(Duration.ofSeconds(10));

        assertThat(cluster.<Integer>call(counters -> add(counters.get("c"), 0))).isEqualTo(100);
    }

    @ActorTest(manualClock = true)
    void anOrdinaryTestTakesACluster(TestKit kit, Cluster cluster) {
        Pid<Message> counter = cluster.durable().entities(COUNTER).get("c");
        counter.call(set -> new AddLater(Duration.ofDays(30), set));

        kit.advance(Duration.ofDays(30));

        assertThat(add(counter, 1)).isEqualTo(101);
    }

    @Test
    void ordinaryTestsJoinSeveralNodesInMemory() {
        try (var memory = TestCluster.create();
                var host = TestKit.create();
                var front = TestKit.create()) {
            memory.join(host.system()).durable().entities(COUNTER);
            Cluster client = Cluster.join(front.system(), memory.store(), memory.newAddress());

            assertThat(add(client.durable().client(COUNTER).get("c"), 7)).isEqualTo(7);
            assertThat(client.nodes()).hasSize(2).allMatch(NodeInfo::reachable);
        }
    }

    @Test
    void badSettingsAreRefusedByName() {
        Simulation.replay(1, simulation -> {
            assertThatThrownBy(() -> SimulatedCluster.start(simulation, 0, (_, _) -> ""))
                    .hasMessageContaining("at least 1 node");
            var cluster = SimulatedCluster.start(simulation, 1, (_, _) -> "");
            assertThatThrownBy(() -> cluster.node(2)).hasMessageContaining("1 to 1");
            assertThatThrownBy(() -> cluster.node(1).pause(Duration.ofSeconds(-1)))
                    .hasMessageContaining("must not be negative");
            assertThatThrownBy(() -> cluster.injectFaults(1, 0)).hasMessageContaining("meanSteps");
        });
    }
}
