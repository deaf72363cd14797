package dev.troupe.cluster;

import static dev.troupe.cluster.RemoteActorsTest.failureOf;
import static dev.troupe.cluster.RemoteActorsTest.watch;
import static dev.troupe.cluster.testing.Eventually.PATIENCE;
import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Eventually.seed;
import static dev.troupe.cluster.testing.Nodes.ANY_PORT;
import static dev.troupe.cluster.testing.Nodes.awaitBalance;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.AskException.Reason;
import dev.troupe.Context;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Nodes.Node;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.cluster.testing.Worker.Block;
import dev.troupe.cluster.testing.Worker.Job;
import dev.troupe.cluster.testing.Worker.Note;
import dev.troupe.cluster.testing.Worker.Where;
import dev.troupe.durable.spi.Address;
import dev.troupe.fixtures.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PlainEntitiesTest {
    @AutoClose
    private final Nodes nodes = new Nodes();

    private final Worker.Desk desk = new Worker.Desk();

    private Entities<Job> host(Node node) {
        return node.cluster().entities("worker", Job.class, _ -> Props.of(desk::worker));
    }

    private static void awaitBacklog(Node owner, int messages) {
        Pid<Job> first = owner.cluster().entities("worker", Job.class).get(owner.ownId("worker"));
        eventually().until(() -> owner.system().backlog(first) == messages);
    }

    @Test
    void entitiesSpreadOverTheNodesThatHostTheirType() {
        Node a = nodes.join();
        Node b = nodes.join();
        Node sender = nodes.join();
        Queue<ClusterEvent> events = new ConcurrentLinkedQueue<>();
        Entities<Job> onA = host(a);
        a.cluster().subscribe(events::add);
        host(b);
        sender.cluster().entities("other", Job.class, _ -> Props.of(desk::worker));
        Entities<Job> workers = sender.cluster().entities("worker", Job.class);
        awaitBalance("worker", a, b);

        for (Node owner : List.of(a, b)) {
            String id = owner.ownId("worker");
            assertThat(workers.get(id).<String>ask(Where::new))
                    .isEqualTo(owner.system().name());
            assertThat(onA.get(id).<String>ask(Where::new))
                    .isEqualTo(owner.system().name());
            assertThat(workers.get(id).<Pid<Job>>ask(Worker.Self::new)).isEqualTo(workers.get(id));
        }
        assertThat(a.cluster().entities("other", Job.class).get("x").<String>ask(Where::new))
                .isEqualTo("n2");
        long moved = a.cluster().shards("worker").values().stream()
                .filter(owner -> owner == b.id())
                .count();
        eventually()
                .until(() -> events.stream()
                                .filter(ClusterEvent.ShardMoved.class::isInstance)
                                .count()
                        == moved);

        Pid<Job> watched = workers.get(b.ownId("worker"));
        var stopped = watch(sender, watched);
        sender.system().stop(watched).join();
        assertThat(stopped.join()).isEmpty();
        assertThat(watched.<String>ask(Where::new)).isEqualTo("n1");
        assertThatThrownBy(() -> workers.get("")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void mailForATypeThatNobodyHostsFailsAtOnce() {
        Node node = nodes.join();
        Pid<Job> nobody = node.cluster().entities("worker", Job.class).get("1");
        assertThat(failureOf(nobody.askAsync(Where::new, Duration.ofHours(1))))
                .hasMessageContaining("no node hosts the type worker")
                .returns(Reason.UNREACHABLE, AskException::reason)
                .returns(false, AskException::mayHaveRun);
        eventually().until(() -> node.system().deadLetters().count() == 1);
        host(nodes.join());
        assertThat(nobody.<String>ask(Where::new)).isEqualTo("n1");
    }

    @Test
    void theStopOfAHandoffDoesNotOvertakeWaitingMail() throws Exception {
        Node old = nodes.join();
        host(old);
        Node next = nodes.join();
        Entities<Job> workers = host(next);
        awaitBalance("worker", old, next);
        Pid<Job> worker = workers.get(old.ownId("worker"));
        worker.tell(new Block());
        IntStream.range(0, 100).forEach(i -> worker.tell(new Note(i)));
        CompletableFuture<String> before = worker.askAsync(Where::new, PATIENCE);
        desk.blocked.await();
        awaitBacklog(old, 101);
        var leaving = CompletableFuture.runAsync(old.system()::close);
        eventually()
                .until(() -> next.cluster().shards("worker").values().stream()
                                .filter(it -> it == next.id())
                                .count()
                        == 255);
        IntStream.range(100, 200).forEach(i -> worker.tell(new Note(i)));
        desk.release.countDown();
        leaving.join();

        assertThat(before.join()).isEqualTo("n0");
        assertThat(worker.<String>ask(Where::new)).isEqualTo("n1");
        assertThat(desk.seen()).isEqualTo(IntStream.range(0, 200).boxed().toList());
        assertThat(old.system().deadLetters().count()
                        + next.system().deadLetters().count())
                .isZero();
    }

    @Test
    void aNodeLeavesAfterItsHandoffTimeoutEvenIfAnEntityIsStuck() throws Exception {
        Node old = nodes.join(nodes.url(), ANY_PORT, builder -> builder.handoffTimeout(Duration.ZERO));
        host(old);
        Node next = nodes.join();
        Entities<Job> workers = host(next);
        awaitBalance("worker", old, next);
        Pid<Job> worker = workers.get(old.ownId("worker"));
        worker.tell(new Block());
        desk.blocked.await();
        old.system().close();
        awaitBalance("worker", next);
        assertThat(worker.<String>ask(Where::new)).isEqualTo("n1");
    }

    @Test
    void c3AnEntityThatAsksAnotherInItsOwnShardDoesNotStallTheHandoff() throws Exception {
        Node old = nodes.join();
        host(old);
        Node next = nodes.join();
        Entities<Job> workers = host(next);
        awaitBalance("worker", old, next);
        int shard = Address.shardOf(old.ownId("worker"));
        List<Pid<Job>> pair = old.ownIds("worker")
                .filter(id -> Address.shardOf(id) == shard)
                .limit(2)
                .map(workers::get)
                .toList();
        pair.getFirst().tell(new Block());
        CompletableFuture<String> answer =
                pair.getFirst().askAsync(reply -> new Worker.Consult(pair.getLast(), reply), PATIENCE);
        desk.blocked.await();
        awaitBacklog(old, 1);
        var leaving = CompletableFuture.runAsync(old.system()::close);
        eventually()
                .until(() -> next.cluster().shards("worker").values().stream()
                                .filter(it -> it == next.id())
                                .count()
                        == 255);
        desk.release.countDown();

        assertThat(answer.join()).isEqualTo("n0");
        leaving.join();
        assertThat(old.system().deadLetters().count()).isZero();
    }

    @Test
    void c2ANodeCutOffFromTheDatabaseStopsItsEntitiesBeforeAnotherStartsThem() {
        TcpProxy database = nodes.keep(TcpProxy.to(nodes.url()));
        Node cutOff =
                nodes.join(database.reroute(nodes.url()), ANY_PORT, builder -> builder.lease(Duration.ofSeconds(3)));
        Entities<Job> local = host(cutOff);
        Node other = nodes.join();
        Entities<Job> workers = host(other);
        awaitBalance("worker", cutOff, other);
        String id = cutOff.ownId("worker");
        var stopped = watch(cutOff, local.get(id));
        local.get(id).<String>ask(Where::new);
        database.freeze();

        awaitBalance("worker", other);
        assertThat(cutOff.cluster().isReady()).isFalse();
        assertThat(workers.get(id).<String>ask(Where::new)).isEqualTo("n1");
        assertThat(failureOf(local.get(id).askAsync(Where::new, Duration.ofMillis(100)))
                        .mayHaveRun())
                .isFalse();
        assertThat(stopped.join()).isEmpty();
        database.heal();
        awaitBalance("worker", cutOff, other);
        assertThat(workers.get(cutOff.ownId("worker")).<String>ask(Where::new)).isEqualTo("n0");
    }

    sealed interface Relay {}

    /** The next number from a sender, which the entity passes on to the one after it. */
    record Step(String sender, int number, int hops) implements Relay {}

    record Sync(Reply<Void> reply) implements Relay {}

    /** Checks, across its instances on all nodes, that no two overlap and that each sender's numbers come in order. */
    private static final class Audit {
        static final int ENTITIES = 64;

        final Set<String> live = ConcurrentHashMap.newKeySet();
        final Map<String, AtomicInteger> expected = new ConcurrentHashMap<>();
        final Queue<String> faults = new ConcurrentLinkedQueue<>();
        final AtomicInteger ended = new AtomicInteger();

        Entities<Relay> host(Node node) {
            Entities<Relay> others = node.cluster().entities("relay", Relay.class);
            return node.cluster()
                    .entities(
                            "relay",
                            Relay.class,
                            id -> Props.of(() -> new Actor<>() {
                                @Override
                                public void started(Context<Relay> ctx) {
                                    if (!live.add(id)) {
                                        faults.add(id + " is live twice");
                                    }
                                }

                                @Override
                                public void receive(Context<Relay> ctx, Relay message) {
                                    switch (message) {
                                        case Sync(var reply) -> reply.send(null);
                                        case Step(var sender, int number, int hops) -> {
                                            int wanted = expected.computeIfAbsent(
                                                            sender + ">" + id, _ -> new AtomicInteger())
                                                    .getAndIncrement();
                                            if (number != wanted) {
                                                faults.add(id + " got " + number + " from " + sender + " in place of "
                                                        + wanted);
                                            }
                                            if (hops == 0) {
                                                ended.incrementAndGet();
                                            } else {
                                                others.get(id + "'").tell(new Step(sender, number, hops - 1));
                                            }
                                        }
                                    }
                                }

                                @Override
                                public void stopped(Context<Relay> ctx) {
                                    live.remove(id);
                                }
                            }));
        }
    }

    /** G2, C2 and C3: the senders are threads on a host and on a node that only sends, and entities that move too. */
    @Test
    void orderHoldsAndNothingIsLostThroughJoinsAndARollingRestart() {
        long seed = seed();
        var audit = new Audit();
        Node stays = nodes.join();
        List<Entities<Relay>> routes =
                List.of(audit.host(stays), nodes.join().cluster().entities("relay", Relay.class));
        var running = new AtomicBoolean(true);
        var senders = IntStream.range(0, 4)
                .mapToObj(sender -> CompletableFuture.supplyAsync(
                        () -> {
                            var random = new Random(seed + sender);
                            int[] numbers = new int[Audit.ENTITIES];
                            while (running.get()) {
                                int entity = random.nextInt(Audit.ENTITIES);
                                Pid<Relay> to = routes.get(sender % 2).get("e" + entity);
                                assertThat(to.tell(new Step("s" + sender, numbers[entity]++, 2)))
                                        .isTrue();
                                if (random.nextInt(50) == 0) {
                                    to.call(Sync::new);
                                }
                            }
                            return IntStream.of(numbers).sum();
                        },
                        Thread::startVirtualThread))
                .toList();
        Node previous = nodes.join();
        audit.host(previous);
        for (int round = 0; round < 3; round++) {
            Node next = nodes.join();
            audit.host(next);
            awaitBalance("relay", stays, previous, next);
            previous.system().close();
            assertThat(previous.system().deadLetters().count()).isZero();
            previous = next;
        }
        running.set(false);

        int sent = senders.stream().mapToInt(CompletableFuture::join).sum();
        eventually().until(() -> audit.ended.get() == sent);
        assertThat(audit.faults).isEmpty();
    }
}
