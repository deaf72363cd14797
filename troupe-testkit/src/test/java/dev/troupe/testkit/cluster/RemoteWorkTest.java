package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.Topic;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.testkit.ActorTest;
import dev.troupe.testkit.SimulatedCluster;
import dev.troupe.testkit.SimulatedTest;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What happens to work that crosses nodes when its receiver is slow, full, moving or not there yet. */
class RemoteWorkTest {
    private sealed interface Job {}

    private record Work(int millis) implements Job {}

    private record Count(Reply<Integer> done) implements Job {}

    private record TimeLeft(Reply<Duration> left) implements Job {}

    private record PassOn(String to, Reply<Duration> left) implements Job {}

    private record Large(String text, Reply<Integer> length) implements Job {}

    private record Worked() {}

    private final List<Job> handled = new ArrayList<>();

    private EntityType<Job> workers(Simulation simulation) {
        var type = new AtomicReference<EntityType<Job>>();
        type.set(EntityType.of("worker", Job.class, Worked.class, Integer.class, () -> new DurableActor<>() {
            @Override
            public Integer initial() {
                return 0;
            }

            @Override
            public Integer apply(Integer done, Worked event) {
                return done + 1;
            }

            @Override
            public void receive(DurableContext<Job, Worked, Integer> ctx, Job job) throws InterruptedException {
                handled.add(job);
                switch (job) {
                    case Work(int millis) -> {
                        simulation.sleep(Duration.ofMillis(millis));
                        ctx.emit(new Worked());
                    }
                    case Count(var done) -> done.send(ctx.state());
                    case TimeLeft(var left) -> left.send(left.timeLeft());
                    case PassOn(var to, var left) -> ctx.entity(type.get(), to).tell(new TimeLeft(left));
                    case Large(var text, var length) -> length.send(text.length());
                }
            }
        }));
        return type.get();
    }

    /** The last node hosts nothing. */
    private static SimulatedCluster<DurableEntities<Job>> withClient(
            Simulation simulation, int hosts, EntityType<Job> type) {
        var cluster = SimulatedCluster.start(
                simulation, hosts, (_, node) -> node.durable().entities(type));
        cluster.add((_, node) -> node.durable().client(type));
        cluster.heal();
        return cluster;
    }

    @SimulatedTest(schedules = 4)
    void c3AHandoffLeavesABacklogInTheStoreAndItsAskFollows(Simulation simulation) {
        EntityType<Job> type = workers(simulation);
        var cluster = withClient(simulation, 1, type);
        var client = cluster.node(2);
        var asker = cluster.node(simulation.seed() % 2 == 0 ? 2 : 1);
        List<String> ids = List.of("a", "b", "c", "d", "e", "f");
        var answers = asker.call(workers -> ids.stream()
                .map(id -> {
                    workers.tellAll(Collections.nCopies(20, Map.entry(id, new Work(1_000))));
                    return workers.get(id).<Integer>askAsync(Count::new, Duration.ofMinutes(1));
                })
                .toList());
        Instant start = simulation.clock().instant();

        cluster.add((_, node) -> node.durable().entities(type));
        cluster.heal();

        assertThat(Duration.between(start, simulation.clock().instant())).isLessThan(Duration.ofSeconds(4));
        simulation.advance(Duration.ofSeconds(25));
        assertThat(answers).allSatisfy(answer -> assertThat(answer).isCompletedWithValue(20));
        assertThat(client.<Integer>call(workers -> workers.get("a").ask(Count::new)))
                .isEqualTo(20);
    }

    @SimulatedTest(schedules = 2)
    void g2AnAskThatCannotFollowAheadOfItsSendersTellFailsAsNotRun(Simulation simulation) {
        EntityType<Job> type = workers(simulation);
        var cluster = withClient(simulation, 2, type);
        var answers = cluster.node(3)
                .call(workers -> Stream.of("a", "b", "c", "d", "e", "f")
                        .map(id -> {
                            workers.tellAll(Collections.nCopies(5, Map.entry(id, new Work(1_000))));
                            var answer = workers.get(id).<Integer>askAsync(Count::new, Duration.ofMinutes(1));
                            workers.get(id).tell(new Work(0));
                            return answer;
                        })
                        .toList());

        cluster.node(1).stop();
        simulation.advance(Duration.ofSeconds(10));

        assertThat(answers)
                .anyMatch(CompletableFuture::isCompletedExceptionally)
                .allMatch(answer -> answer.isCompletedExceptionally()
                        ? !((AskException) answer.exceptionNow()).mayHaveRun()
                        : answer.resultNow() == 5);
    }

    @SimulatedTest(schedules = 2)
    void c1TheTimeLeftTravelsWithAReply(Simulation simulation) {
        var client = withClient(simulation, 2, workers(simulation)).node(3);
        for (String id : List.of("a", "b", "c", "d")) {
            client.call(workers -> workers.get(id).tell(new Work(2_000)));

            Duration direct = client.call(workers -> workers.get(id).ask(TimeLeft::new, Duration.ofSeconds(10)));
            Duration throughTheStore = client.call(workers ->
                    workers.get(id).ask(left -> new PassOn(id + id, left), Duration.ofSeconds(10)));

            assertThat(direct).isBetween(Duration.ofMillis(7_500), Duration.ofMillis(8_500));
            assertThat(throughTheStore).isBetween(Duration.ofMillis(9_500), Duration.ofSeconds(10));
        }
    }

    @SimulatedTest(schedules = 2)
    void d9AnAskThatTimesOutIsDroppedEvenIfItsAskerIsCutOff(Simulation simulation) {
        var cluster = withClient(simulation, 1, workers(simulation));
        var client = cluster.node(2);
        client.call(workers -> workers.get("a").tell(new Work(3_000)));
        var answer = client.call(workers -> workers.get("a").<Integer>askAsync(Count::new, Duration.ofSeconds(1)));
        simulation.advance(Duration.ofMillis(500));

        client.cutLink(cluster.node(1), Duration.ofSeconds(5));
        simulation.advance(Duration.ofSeconds(4));

        assertThat(answer).isCompletedExceptionally();
        assertThat(handled).containsExactly(new Work(3_000));
    }

    @SimulatedTest(schedules = 1)
    void d9AsksThatWaitOnAnotherNodeAreBoundedInBytesAndHoldUpNobodyElse(Simulation simulation) {
        simulation.allowDeadLetters(letter -> letter.message() instanceof Large);
        var client = withClient(simulation, 1, workers(simulation)).node(2);
        client.call(workers -> workers.get("slow").tell(new Work(20_000)));
        String megabyte = "x".repeat(1 << 20);

        var answers = client.call(workers -> {
            var sent = new ArrayList<CompletableFuture<Integer>>();
            Instant end = simulation.clock().instant().plusSeconds(5);
            while (sent.size() < 100 && simulation.clock().instant().isBefore(end)) {
                sent.add(workers.get("slow").askAsync(length -> new Large(megabyte, length), Duration.ofSeconds(6)));
            }
            return sent;
        });

        assertThat(answers).hasSizeLessThan(25);
        assertThat(client.<Integer>call(workers ->
                        workers.get("other").ask(length -> new Large(megabyte, length), Duration.ofSeconds(1))))
                .isEqualTo(1 << 20);
    }

    @SimulatedTest(schedules = 2)
    void d9MaxLiveHoldsForAsksFromAnotherNode(Simulation simulation) {
        var hostSystem = new AtomicReference<ActorSystem>();
        EntityType<Job> type = workers(simulation).maxLive(5);
        var cluster = SimulatedCluster.start(simulation, 1, (system, node) -> {
            hostSystem.set(system);
            return node.durable().entities(type);
        });
        var answers = cluster.add((_, node) -> node.durable().client(type))
                .call(workers -> IntStream.range(0, 60)
                        .mapToObj(id -> workers.get("w" + id).<Integer>askAsync(Count::new, Duration.ofSeconds(30)))
                        .toList());

        while (!answers.stream().allMatch(CompletableFuture::isDone)) {
            assertThat(hostSystem.get().stats().actors()).isLessThanOrEqualTo(5);
            simulation.advance(Duration.ofMillis(1));
        }

        assertThat(answers).allSatisfy(answer -> assertThat(answer).isCompletedWithValue(0));
    }

    @SimulatedTest(schedules = 2)
    void aStepWaitsForATypeWhoseHostIsStillStarting(Simulation simulation) {
        simulation.allowDeadLetters(letter -> letter.message() instanceof Count);
        EntityType<Job> type = workers(simulation);
        var cluster = SimulatedCluster.<Optional<Workflows<String, Integer>>>start(simulation, 1, (_, node) -> {
            var durable = node.durable().client(type);
            var plain = node.entities("plain", Count.class);
            assertThatThrownBy(() -> plain.get("a").ask(Count::new))
                    .hasMessageContaining("no node hosts the type plain");
            return Optional.of(Workflows.register(node.durable(), "sum", String.class, Integer.class, (flow, id) -> {
                var first = flow.fork(Step.ask("durable", Integer.class, durable.get(id), Count::new));
                return flow.run(Step.ask("plain", Integer.class, plain.get(id), Count::new)) + first.join();
            }));
        });
        Run<Integer> run = cluster.node(1).app().orElseThrow().start("run", "a");
        simulation.advance(Duration.ofSeconds(10));

        cluster.add((_, node) -> {
            node.durable().entities(type);
            node.entities(
                    "plain",
                    Count.class,
                    _ -> Props.of(() -> (_, count) -> count.done().send(7)));
            return Optional.empty();
        });

        assertThat(run.result(Duration.ofSeconds(10))).isEqualTo(7);
    }

    @SimulatedTest(schedules = 2)
    void aNodeWhoseStartTimesOutAfterAFaultStartsAgain(Simulation simulation) {
        var starts = new ArrayList<Integer>();
        var cluster = SimulatedCluster.start(simulation, 1, (_, _) -> {
            starts.add(starts.size() + 1);
            if (starts.size() == 2) {
                throw new AskException(AskException.Reason.TIMEOUT, true, "No answer", null);
            }
            return starts.getLast();
        });

        cluster.node(1).kill(Duration.ZERO);

        assertThat(cluster.node(1).app()).isEqualTo(3);
    }

    @ActorTest
    void theClustersNamesHaveNoLocalTwins(ActorSystem system, Cluster cluster) {
        Props<Count> props = Props.of(() -> (_, count) -> count.done().send(0));
        cluster.entities("hosted", Count.class, _ -> props);
        cluster.entities("reached", Count.class);
        Topic<Count> shared = cluster.topic("shared", Count.class);
        system.entities("local", _ -> props);
        Topic<Count> local = system.topic("local", Count.class);

        assertThatThrownBy(() -> system.entities("hosted", _ -> props)).hasMessageContaining("belongs to the cluster");
        assertThatThrownBy(() -> system.entities("reached", _ -> props)).hasMessageContaining("belongs to the cluster");
        assertThatThrownBy(() -> system.topic("shared", Count.class)).hasMessageContaining("Cluster.topic");
        assertThatThrownBy(() -> cluster.entities("local", Count.class)).hasMessageContaining("ActorSystem.entities");
        assertThatThrownBy(() -> cluster.topic("local", Count.class)).hasMessageContaining("ActorSystem.topic");
        assertThat(shared).as("a topic has its name while it is referred to").isNotEqualTo(local);
    }

    @SimulatedTest(schedules = 2)
    void c4ANodeRefusesAMessageOfATypeThatItHasNotRegistered(Simulation simulation) {
        var cluster = SimulatedCluster.start(simulation, 1, (_, node) -> {
            node.entities(
                    "plain",
                    Count.class,
                    _ -> Props.of(() -> (_, count) -> count.done().send(7)));
            return node;
        });
        var other = cluster.add((_, node) -> node);

        var refused = catchThrowableOfType(
                AskException.class,
                () -> other.call(node ->
                        node.entities("plain", Large.class).get("a").<Integer>ask(length -> new Large("x", length))));

        assertThat(refused).hasMessageContaining("cannot read the message").returns(false, AskException::mayHaveRun);
        assertThat(other.<Integer>call(
                        node -> node.entities("plain", Count.class).get("a").ask(Count::new)))
                .isEqualTo(7);
    }
}
