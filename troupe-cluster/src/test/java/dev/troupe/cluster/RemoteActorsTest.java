package dev.troupe.cluster;

import static dev.troupe.cluster.testing.Eventually.PATIENCE;
import static dev.troupe.cluster.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.AskException.Reason;
import dev.troupe.Context;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Overflow;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.cluster.testing.Logs;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Nodes.Node;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.cluster.testing.Worker.Block;
import dev.troupe.cluster.testing.Worker.Forward;
import dev.troupe.cluster.testing.Worker.Job;
import dev.troupe.cluster.testing.Worker.Keep;
import dev.troupe.cluster.testing.Worker.Note;
import dev.troupe.cluster.testing.Worker.Where;
import dev.troupe.durable.records.StoredName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** C1, with three nodes that all of these tests share. */
class RemoteActorsTest {
    private static final Nodes NODES = new Nodes();
    private static final Node HERE = NODES.join();
    private static final Node THERE = NODES.join();
    private static final Node THIRD = NODES.join();

    private final Worker.Desk desk = new Worker.Desk();

    @AfterAll
    static void closeNodes() {
        NODES.close();
    }

    @AfterEach
    void releaseWorkers() {
        desk.release.countDown();
    }

    /** Returns how one node sees an actor of another. */
    static Pid<Job> seenFrom(Node viewer, Node owner, Pid<Job> actor) {
        String name = UUID.randomUUID().toString();
        owner.cluster().bind(name, Job.class, actor);
        return viewer.cluster().lookup(name, Job.class).orElseThrow();
    }

    private Pid<Job> workerOn(Node node) {
        return seenFrom(HERE, node, node.system().spawn(desk::worker));
    }

    static AskException failureOf(CompletableFuture<?> answer) {
        return (AskException) answer.handle((_, failure) -> failure).join();
    }

    /** Returns a future of what a watch reports. */
    static CompletableFuture<Optional<Throwable>> watch(Node watcher, Pid<?> other) {
        var report = new CompletableFuture<Optional<Throwable>>();
        Pid<Object> actor = watcher.system().spawn(() -> new Actor<>() {
            @Override
            public void started(Context<Object> ctx) {
                ctx.watch(other, report::complete);
            }

            @Override
            public void receive(Context<Object> ctx, Object message) {
                if (message instanceof Reply<?> reply) {
                    reply.send(null);
                }
            }
        });
        actor.call(reply -> reply);
        return report;
    }

    @Test
    void g2TellsAndAsksKeepTheirOrder() {
        Pid<Job> worker = workerOn(THERE);
        IntStream.range(0, 50_000)
                .forEach(i -> assertThat(worker.tell(new Note(i))).isTrue());
        assertThat(worker.<String>ask(Where::new)).isEqualTo(THERE.system().name());
        assertThat(desk.seen()).isEqualTo(IntStream.range(0, 50_000).boxed().toList());
    }

    @Test
    void g9TheTraceFollowsAReplyThatIsPassedOverThreeNodes() {
        Pid<Job> last = workerOn(THIRD);
        Pid<Job> first = workerOn(THERE);
        String trace = "0af7651916cd43dd8448eb211c80319c";
        assertThat(HERE.system()
                        .<String>traced(trace, () -> first.ask(reply -> new Forward(last, new Worker.Trace(reply)))))
                .isEqualTo(trace);
    }

    @Test
    void aPidComesBackEqualFromAnyNode() {
        Pid<Job> local = HERE.system().spawn(desk::worker);
        Pid<Job> remote = workerOn(THERE);
        assertThat(remote.<Pid<Job>>ask(Worker.Self::new)).isEqualTo(remote).hasSameHashCodeAs(remote);
        assertThat(remote.<Pid<Job>>ask(reply -> new Forward(local, new Worker.Self(reply))))
                .isSameAs(local);
    }

    @Test
    void aLocalEntitysPidWorksFromAnotherNodeAcrossItsStop() {
        Pid<Job> entity = HERE.system()
                .<Job>entities("local", _ -> Props.of(desk::worker))
                .get("a/b");
        Pid<Job> seen = seenFrom(THERE, HERE, entity);
        THERE.system().stop(seen).join();
        assertThat(seen.path()).isEqualTo(entity.path());
        assertThat(seen.<String>ask(Where::new)).isEqualTo(HERE.system().name());
    }

    @Test
    void g4FailuresArriveWithTheirReasonAndCause() {
        Pid<Job> worker = workerOn(THERE);
        var refused = catchThrowableOfType(AskException.class, () -> worker.ask(Worker.Refuse::new));
        assertThat(refused.reason()).isEqualTo(Reason.FAILED);
        assertThat(refused.getCause())
                .hasMessage("short by 5")
                .isInstanceOfSatisfying(
                        RemoteException.class,
                        cause -> assertThat(cause.className()).endsWith("Overdrawn"));
        var crashed = catchThrowableOfType(AskException.class, () -> worker.ask(Worker.Crash::new));
        assertThat(crashed.reason()).isEqualTo(Reason.CRASHED);
        assertThat(crashed.mayHaveRun()).isTrue();
        assertThat(crashed.getCause()).isInstanceOf(IllegalStateException.class).hasMessage("out of paper");
    }

    @Test
    void g4AStopFailsWhatTheActorHoldsAndWhatIsQueuedAtOnce() throws Exception {
        Pid<Job> there = THERE.system().spawn(desk::worker);
        Pid<Job> worker = seenFrom(HERE, THERE, there);
        CompletableFuture<String> kept = worker.askAsync(Keep::new, PATIENCE);
        CompletableFuture<String> passedOn =
                workerOn(THIRD).askAsync(reply -> new Forward(worker, new Keep(reply)), PATIENCE);
        eventually().until(() -> desk.kept.size() == 2);
        worker.tell(new Block());
        desk.blocked.await();
        CompletableFuture<String> queued = worker.askAsync(Where::new, PATIENCE);
        eventually().until(() -> THERE.system().backlog(there) == 1);
        THERE.system().stop(there);
        desk.release.countDown();

        assertThat(failureOf(kept))
                .returns(Reason.STOPPED, AskException::reason)
                .returns(true, AskException::mayHaveRun);
        assertThat(failureOf(passedOn))
                .returns(Reason.STOPPED, AskException::reason)
                .returns(true, AskException::mayHaveRun);
        assertThat(failureOf(queued))
                .returns(Reason.STOPPED, AskException::reason)
                .returns(false, AskException::mayHaveRun);
    }

    @Test
    void mailForAStoppedActorIsADeadLetterAndNeverReachesItsNamesake() {
        Pid<Job> worker = seenFrom(HERE, THERE, THERE.system().spawn("clerk", desk::worker));
        HERE.system().poison(worker).join();
        Pid<Job> namesake = THERE.system().spawn("clerk", desk::worker);

        assertThat(failureOf(worker.askAsync(Where::new, PATIENCE)))
                .returns(Reason.STOPPED, AskException::reason)
                .returns(false, AskException::mayHaveRun);
        assertThat(worker.tell(new Note(1))).isFalse();
        assertThat(HERE.system().deadLetters().recent()) // the ask's may be recorded later
                .anyMatch(letter ->
                        letter.message().equals(new Note(1)) && letter.target().equals("/user/clerk"));
        namesake.<String>ask(Where::new);
        assertThat(desk.notes).isEmpty();
    }

    @Test
    void aTimeoutMayHaveRunAndEndsTheReplyOnTheOtherNode() {
        var timedOut = failureOf(workerOn(THERE).<String>askAsync(Keep::new, Duration.ofMillis(1)));
        assertThat(timedOut.reason()).isEqualTo(Reason.TIMEOUT);
        Pid<Job> worker = workerOn(THERE);
        CompletableFuture<String> answer = worker.askAsync(Keep::new, PATIENCE);
        worker.<String>ask(Where::new);
        answer.cancel(true);
        eventually().until(() -> !desk.kept.isEmpty() && desk.kept.stream().allMatch(Reply::isDone));
    }

    @Test
    void watchReportsAStopAndACrash() {
        Pid<Job> stopping = workerOn(THERE);
        Pid<Job> crashing = seenFrom(
                HERE, THERE, THERE.system().spawn(Props.of(desk::worker).supervisor(_ -> Decision.stop())));
        var stop = watch(HERE, stopping);
        var crash = watch(HERE, crashing);
        HERE.system().stop(stopping);
        crashing.askAsync(Worker.Crash::new, PATIENCE);

        assertThat(stop.join()).isEmpty();
        assertThat(crash.join().orElseThrow()).hasMessage("out of paper");
        assertThat(watch(HERE, stopping).join()).isEmpty();
    }

    @Test
    void anEntityThatCannotStartEndsItsWatchAndHarmsNoOtherMail() {
        THERE.cluster().<Job>entities("broken", Job.class, _ -> {
            throw new IllegalStateException("no props");
        });
        Pid<Job> broken = HERE.cluster().entities("broken", Job.class).get("1");
        assertThat(watch(HERE, broken).join().orElseThrow()).hasMessage("no props");
        assertThat(failureOf(broken.askAsync(Where::new, PATIENCE)).reason()).isEqualTo(Reason.CRASHED);
        assertThat(workerOn(THERE).<String>ask(Where::new))
                .isEqualTo(THERE.system().name());
    }

    @Test
    void aSlowActorSlowsOnlyItsOwnSendersAndLosesNothing() throws Exception {
        Pid<Job> there = THERE.system().spawn(Props.<Job>of(desk::worker).mailbox(10));
        Pid<Job> slow = seenFrom(HERE, THERE, there);
        Pid<Job> quick = workerOn(THERE);
        slow.tell(new Block());
        desk.blocked.await();
        int sent = 0;
        while (slow.tell(new Note(sent), Duration.ofMillis(200))) {
            assertThat(++sent).isLessThanOrEqualTo(10 + 2_048);
        }
        assertThat(HERE.system().deadLetters().recent().getLast().reason()).isEqualTo(DeadLetter.Reason.MAILBOX_FULL);
        assertThat(quick.<String>ask(Where::new)).isEqualTo(THERE.system().name());

        desk.release.countDown();
        while (sent < 10_000) {
            assertThat(slow.tell(new Note(sent++))).isTrue();
        }
        slow.<String>ask(Where::new);
        assertThat(desk.seen()).isEqualTo(IntStream.range(0, sent).boxed().toList());
    }

    @Test
    void g5AMailboxThatRejectsDoesSoForOtherNodesToo() throws Exception {
        var props = Props.<Job>of(desk::worker).mailbox(1).overflow(Overflow.REJECT);
        Pid<Job> worker = seenFrom(HERE, THERE, THERE.system().spawn(props));
        worker.tell(new Block());
        desk.blocked.await();
        worker.tell(new Note(1));
        assertThat(failureOf(worker.askAsync(Where::new, PATIENCE)))
                .returns(Reason.MAILBOX_FULL, AskException::reason)
                .returns(false, AskException::mayHaveRun);
    }

    @Test
    void aHugeReplyArrivesAndAnOversizedOneFailsItsAskNamingTheLimit() {
        Pid<Job> worker = workerOn(THERE);
        assertThat(worker.<String>ask(reply -> new Worker.Repeat(4_000_000, reply)))
                .hasSize(4_000_000);
        assertThatThrownBy(() -> worker.<String>ask(reply -> new Worker.Repeat(5_000_000, reply)))
                .isInstanceOf(AskException.class)
                .hasMessageContaining("4194304");
        assertThat(THERE.cluster().isReady()).isTrue();
        assertThat(worker.<String>ask(Where::new)).isEqualTo(THERE.system().name());
    }

    @Test
    void aMessageThatCannotBeEncodedFailsInItsSender() {
        Pid<Job> worker = workerOn(THERE);
        assertThatThrownBy(() -> worker.tell(new Note(1, "x".repeat(5_000_000))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("4194304");
        Job nested = IntStream.range(0, 1_000)
                .boxed()
                .reduce((Job) new Note(2), (job, _) -> new Forward(worker, job), (a, _) -> a);
        assertThatThrownBy(() -> worker.tell(nested))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("256");
        worker.tell(new Note(3));
        worker.<String>ask(Where::new);
        assertThat(desk.seen()).containsExactly(3);
    }

    @StoredName("Job")
    sealed interface NewerJob {}

    record Shred(Reply<String> reply) implements NewerJob {}

    @StoredName("Where")
    record NewerWhere(Reply<String> reply) implements NewerJob {}

    @StoredName("Trace")
    record NewerTrace(Reply<Long> reply) implements NewerJob {}

    @Test
    void c4AMessageThatTheReceiverCannotDecodeFailsItsAskAndIsADeadLetter() {
        THERE.cluster().bind("older", Job.class, THERE.system().spawn(desk::worker));
        Pid<NewerJob> older = HERE.cluster().lookup("older", NewerJob.class).orElseThrow();
        try (var logs = new Logs()) {
            var failure = failureOf(older.<String>askAsync(Shred::new, PATIENCE));
            assertThat(failure).hasMessageContaining("Shred").returns(false, AskException::mayHaveRun);
            logs.awaitLine("Refused a message from node");
        }
        eventually()
                .until(() ->
                        HERE.system().deadLetters().recent().stream().anyMatch(it -> it.message() instanceof Shred));
        assertThat(failureOf(older.<Long>askAsync(NewerTrace::new, PATIENCE)))
                .hasMessageContaining("could not be read");
        assertThat(older.<String>ask(NewerWhere::new)).isEqualTo(THERE.system().name());
    }

    /** A name that is still known would refuse another class of messages. */
    @Test
    void aTopicIsKeptOnlyWhileItHasASubscriber() {
        var desk = new Worker.Desk();
        Pid<Job> subscriber = THERE.system().spawn(desk::worker);
        THERE.cluster().topic("kept", Job.class).subscribe(subscriber);
        THERE.cluster().topic("left", Job.class).subscribe(subscriber);
        THERE.cluster().topic("left", Job.class).unsubscribe(subscriber);

        eventually().ignoreException(IllegalArgumentException.class).until(() -> {
            System.gc();
            return THERE.cluster().topic("left", String.class) != null;
        });

        HERE.cluster().topic("kept", Job.class).publish(new Note(1));
        eventually().until(() -> desk.seen().equals(List.of(1)));
    }

    @Test
    void aTopicReachesEverySubscriberOnceAndInOrder() {
        var other = new Worker.Desk();
        Pid<Job> far = THERE.system().spawn(other::worker);
        THERE.cluster().topic("news", Job.class).subscribe(far);
        var topic = HERE.cluster().topic("news", Job.class);
        topic.subscribe(HERE.system().spawn(desk::worker));
        IntStream.range(0, 5_000).forEach(i -> topic.publish(new Note(i)));

        var expected = IntStream.range(0, 5_000).boxed().toList();
        eventually().until(() -> desk.seen().equals(expected) && other.seen().equals(expected));
        THERE.cluster().topic("news", Job.class).unsubscribe(far);
        topic.publish(new Note(-1));
        seenFrom(HERE, THERE, far).<String>ask(Where::new);
        assertThat(other.seen()).isEqualTo(expected);
        assertThatThrownBy(() -> HERE.cluster().topic("news", String.class))
                .hasMessageContaining("not java.lang.String");
    }

    @Test
    void aTopicsNameIsAnyTextThatAnIdMayBe() {
        String name = "#Ann's room/1,\0\n😀";
        THERE.cluster().topic(name, Job.class).subscribe(THERE.system().spawn(desk::worker));
        var topic = HERE.cluster().topic(name, Job.class);

        HERE.cluster().topic("#Ann's room", Job.class).publish(new Note(1));
        topic.publish(new Note(2));

        eventually().until(() -> desk.seen().equals(List.of(2)));
        assertThatThrownBy(() -> topic.publish(null)).hasMessageContaining("/topic/#Ann's room%2F1,%00%0A😀");
        for (String unfit : List.of("", "x".repeat(256), "😀".substring(1))) {
            assertThatThrownBy(() -> HERE.cluster().topic(unfit, Job.class))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("name of a topic");
        }
    }
}
