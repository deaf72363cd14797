package dev.troupe.cluster;

import static dev.troupe.cluster.RemoteActorsTest.failureOf;
import static dev.troupe.cluster.RemoteActorsTest.seenFrom;
import static dev.troupe.cluster.RemoteActorsTest.watch;
import static dev.troupe.cluster.testing.Eventually.PATIENCE;
import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Nodes.ANY_PORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.AskException.Reason;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.cluster.testing.Logs;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Nodes.Node;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.cluster.testing.Worker.Job;
import dev.troupe.cluster.testing.Worker.Keep;
import dev.troupe.cluster.testing.Worker.Note;
import dev.troupe.cluster.testing.Worker.Where;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.durable.StoreException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Joining, leaving, dying, and links that break. */
class MembershipTest {
    @AutoClose
    private final Nodes nodes = new Nodes();

    private final Worker.Desk desk = new Worker.Desk();

    @Test
    void listenersHearOfMembersAndOfWhoLeaves() {
        Node first = nodes.join();
        List<String> events = new CopyOnWriteArrayList<>();
        first.cluster()
                .subscribe(event -> events.add(
                        switch (event) {
                            case ClusterEvent.NodeJoined(var node) -> "+" + node.name();
                            case ClusterEvent.NodeLeft(var node) -> "-" + node.name();
                            case ClusterEvent.ShardMoved moved -> moved.toString();
                        }));
        Node second = nodes.join();
        assertThat(second.cluster().isReady()).isTrue();
        assertThat(second.cluster().nodes()).extracting(NodeInfo::id).containsExactly(first.id(), second.id());

        second.cluster().close();
        assertThat(second.cluster().isReady()).isFalse();
        assertThatThrownBy(() -> second.cluster().topic("news", Job.class)).hasMessageContaining("has left");
        eventually().untilAsserted(() -> assertThat(events).containsExactly("+n0", "+n1", "-n1"));
        assertThat(second.system().spawn(desk::worker).<String>ask(Where::new)).isEqualTo("n1");
    }

    @Test
    void nodesOnUnixSocketsAndTcpReachEachOther(@TempDir Path directory) {
        var socket = UnixDomainSocketAddress.of(directory.resolve("node"));
        Node unix = nodes.join(nodes.url(), socket, UnaryOperator.identity());
        Node tcp = nodes.join();
        assertThat(tcp.cluster().nodes().getLast().address()).matches("127.0.0.1:[1-9]\\d*");
        assertThat(tcp.cluster().nodes().getFirst().address()).isEqualTo("unix:" + socket.getPath());
        assertThat(seenFrom(tcp, unix, unix.system().spawn(desk::worker)).<String>ask(Where::new))
                .isEqualTo("n0");
        assertThat(seenFrom(unix, tcp, tcp.system().spawn(desk::worker)).<String>ask(Where::new))
                .isEqualTo("n1");
    }

    @Test
    void aJoinThatFailsSaysWhyAndLeavesNothingBehind(@TempDir Path directory) {
        Node first = nodes.join();
        var system = nodes.system();
        assertThatThrownBy(() -> Cluster.join(
                        system, Store.postgres(nodes.url()), first.cluster().address()))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("Cannot listen on");
        assertThatThrownBy(() -> Cluster.join(system, Store.sqlite(directory.resolve("db")), ANY_PORT))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("PostgreSQL");
        assertThatThrownBy(() -> Cluster.builder(system, Store.postgres(nodes.url()), ANY_PORT)
                        .lease(Duration.ZERO))
                .hasMessageContaining("lease must be from");
        assertThat(Cluster.join(system, Store.postgres(nodes.url()), ANY_PORT).nodes())
                .hasSize(2);
    }

    @Test
    void d7AClusterAndASoloOpenExcludeEachOther() {
        Node member = nodes.join(nodes.url(), ANY_PORT, builder -> builder.lease(Duration.ofSeconds(6)));
        assertThatThrownBy(() -> Durable.open(nodes.system(), Store.postgres(nodes.url())))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("n0");
        member.cluster().close();
        Durable.open(nodes.system(), Store.postgres(nodes.url()));
        assertThatThrownBy(nodes::join).isInstanceOf(StoreException.class).hasMessageContaining("n2");
    }

    @Test
    void callersOfANodeThatLeavesAreAnsweredOrFailAtOnce() {
        Node here = nodes.join();
        Node there = nodes.join();
        Pid<Job> worker = seenFrom(here, there, there.system().spawn(desk::worker));
        var stopped = watch(here, worker);
        CompletableFuture<String> kept = worker.askAsync(Keep::new, Duration.ofHours(1));
        worker.<String>ask(Where::new);
        var closing = CompletableFuture.runAsync(there.system()::close);
        while (!closing.isDone()) {
            worker.<String>askAsync(Where::new, Duration.ofHours(1))
                    .handle((answer, failure) -> failure == null
                            ? assertThat(answer).isEqualTo("n1")
                            : assertThat(((AskException) failure).mayHaveRun()).isFalse())
                    .join();
        }
        assertThat(failureOf(kept).reason()).isEqualTo(Reason.STOPPED);
        assertThat(stopped.join()).isEmpty();
        assertThat(failureOf(worker.askAsync(Where::new, Duration.ofHours(1))).mayHaveRun())
                .isFalse();
    }

    @Test
    void c1TheDeathOfANodeFiresWatchesAndFailsItsAsks() throws Exception {
        Node here = nodes.join();
        Node there = nodes.join();
        Pid<Job> worker = seenFrom(here, there, there.system().spawn(desk::worker));
        var stopped = watch(here, worker);
        CompletableFuture<String> kept = worker.askAsync(Keep::new, Duration.ofHours(1));
        worker.<String>ask(Where::new);
        nodes.declareDead(there);

        assertThat(failureOf(kept))
                .returns(Reason.UNREACHABLE, AskException::reason)
                .returns(true, AskException::mayHaveRun);
        assertThat(stopped.join().orElseThrow()).hasMessageContaining("UNREACHABLE");
        eventually().until(() -> !worker.tell(new Note(1)));
        assertThat(here.system().deadLetters().recent().getLast().reason()).isEqualTo(DeadLetter.Reason.UNREACHABLE);
    }

    @Test
    void afterAnOutageANodeGivesTheOthersAWholeLeaseToRenew() throws Exception {
        Node node = nodes.join();
        String lapsed =
                "INSERT INTO troupe_node (holder, solo, beat_at, lease_ms, format) VALUES ('late', 0, 0, 1, 2);";
        Callable<Boolean> isMember = () -> nodes.execute("UPDATE troupe_node SET solo = 0 WHERE holder = 'late'") > 0;
        nodes.execute(lapsed);
        eventually().until(() -> !isMember.call());

        try (var logs = new Logs()) {
            nodes.execute("ALTER TABLE troupe_shard RENAME TO away");
            logs.awaitLine("Cannot use the cluster's tables");
        }
        nodes.execute(lapsed + "ALTER TABLE away RENAME TO troupe_shard");
        node.cluster().entities("worker", Job.class, _ -> Props.of(desk::worker));
        Nodes.awaitBalance("worker", node);
        assertThat(isMember.call()).isTrue();
    }

    /** A trigger stands for a claim that timed out long ago, and lands just after the release. */
    @Test
    void c3AShardThatALateClaimBringsBackIsStillHandedOver() throws Exception {
        Node old = nodes.join();
        old.cluster().entities("worker", Job.class, _ -> Props.of(desk::worker));
        nodes.execute("""
                CREATE FUNCTION claim() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                  NEW.owner = OLD.owner; NEW.epoch = 2; RETURN NEW;
                END $$;
                CREATE TRIGGER claim BEFORE UPDATE ON troupe_shard FOR EACH ROW
                WHEN (OLD.epoch = 1 AND NEW.owner IS NULL) EXECUTE FUNCTION claim()""");
        Node next = nodes.join();
        next.cluster().entities("worker", Job.class, _ -> Props.of(desk::worker));
        Nodes.awaitBalance("worker", old, next);
        assertThat(next.cluster()
                        .entities("worker", Job.class)
                        .get(next.ownId("worker"))
                        .<String>ask(Where::new))
                .isEqualTo("n1");
    }

    @Test
    void g2ACutLinkDelaysMailAndLosesNone() {
        var there = nodes.joinBehindProxy();
        Node here = nodes.join();
        Pid<Job> worker = seenFrom(here, there.node(), there.node().system().spawn(desk::worker));
        for (int i = 0; i < 30_000; i++) {
            assertThat(worker.tell(new Note(i))).isTrue();
            if (i % 10_000 == 5_000) {
                there.link().cut();
            }
        }
        worker.<String>ask(Where::new, PATIENCE);
        assertThat(desk.seen()).isEqualTo(IntStream.range(0, 30_000).boxed().toList());
    }

    @Test
    void anActorsLastMessageComesBeforeNewsOfItsStopEvenAcrossACut() {
        var there = nodes.joinBehindProxy();
        Node here = nodes.join();
        Pid<Job> real = there.node().system().spawn(desk::worker);
        Pid<Job> worker = seenFrom(here, there.node(), real);
        Pid<Job> watcher = here.system().spawn(() -> new Actor<>() {
            @Override
            public void started(Context<Job> ctx) {
                ctx.watch(worker, _ -> new Note(2));
            }

            @Override
            public void receive(Context<Job> ctx, Job job) throws InterruptedException {
                desk.worker().receive(ctx, job);
            }
        });
        watcher.<String>ask(Where::new);
        worker.<String>ask(Where::new);
        Pid<Job> back = seenFrom(there.node(), here, watcher);
        there.link().refuse();
        eventually().until(() -> !there.node().cluster().nodes().getLast().reachable());
        real.tell(new Worker.Forward(back, new Note(1)));
        there.node().system().poison(real).join();
        there.link().heal();
        eventually().untilAsserted(() -> assertThat(desk.seen()).containsExactly(1, 2));
    }

    @Test
    void aSystemThatHasLeftCanJoinAgain() {
        Node node = nodes.join();
        node.cluster().entities("worker", Job.class, _ -> Props.of(desk::worker));
        node.system().<Note>spawn(() -> (_, _) -> node.cluster().close()).tell(new Note(1));
        eventually().until(() -> !node.cluster().isReady());
        node.cluster().close();
        var workers = Cluster.join(node.system(), Store.postgres(nodes.url()), ANY_PORT)
                .entities("worker", Job.class, _ -> Props.of(desk::worker));
        assertThat(workers.get("1").<String>ask(Where::new)).isEqualTo("n0");
    }

    @Test
    void theQueueToANodeThatTakesNothingIsBoundedInBytes() {
        var there = nodes.joinBehindProxy();
        Node here = nodes.join();
        Pid<Job> worker = seenFrom(here, there.node(), there.node().system().spawn(desk::worker));
        worker.<String>ask(Where::new);
        there.link().freeze();
        String text = "x".repeat(100_000);
        int sent = 0;
        while (worker.tell(new Note(sent, text), Duration.ZERO)) {
            assertThat(++sent).isLessThan(25);
        }
        var topic = here.cluster().topic("news", Job.class);
        long before = here.system().deadLetters().count();
        for (int published = 0; here.system().deadLetters().count() == before; published++) {
            assertThat(published).isLessThan(170);
            topic.publish(new Note(-1, text));
        }
        there.link().heal();
        worker.<String>ask(Where::new, PATIENCE);
        assertThat(desk.seen()).isEqualTo(IntStream.range(0, sent).boxed().toList());
    }
}
