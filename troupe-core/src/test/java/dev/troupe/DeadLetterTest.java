package dev.troupe;

import static dev.troupe.DeadLetter.Reason.CRASHED;
import static dev.troupe.DeadLetter.Reason.STOPPED;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** G3: every message ends exactly once, handled or as a dead letter, and the counters say so. */
class DeadLetterTest extends WithSystem {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    private Pid<Object> stopped() {
        Pid<Object> pid = system.spawn("gone", () -> (_, _) -> {});
        done(system.stop(pid));
        return pid;
    }

    @Test
    void aLetterHasItsReasonTargetTraceAndTime() {
        Pid<Object> pid = stopped();

        assertThat(system.traced(TRACE, () -> pid.tell("late"))).isFalse();

        DeadLetter letter = deadLetter("late", STOPPED);
        assertThat(letter.target()).isEqualTo("/user/gone");
        assertThat(letter.traceId()).isEqualTo(TRACE);
        assertThat(letter.cause()).isNull();
        assertThat(Duration.between(letter.at(), Instant.now()).abs()).isLessThan(Duration.ofMinutes(5));
    }

    @Test
    void aMessageThatCrashesItsHandlerIsADeadLetterAndIsNotRetried() {
        Pid<Step> pid = spawn("a");
        var crash = new Crash();

        pid.tell(crash);
        sync(pid);

        assertThat(deadLetter(crash, CRASHED).cause()).isSameAs(crash.cause());
        eventually(() -> system.stats().equals(new Stats(1, 1, 1, 1, 1, 0)));
    }

    @Test
    void queuedAndStashedMailIsDeadAfterAStop() {
        Pid<Step> pid = spawn("a");
        Step stashed = new StashOnce(Step.NOTHING);
        Step queued = events.note("queued");
        pid.tell(stashed);
        Gate gate = hold(pid);
        pid.tell(queued);

        var stopped = system.stop(pid);
        gate.open();
        done(stopped);

        deadLetter(stashed, STOPPED);
        deadLetter(queued, STOPPED);
        eventually(() -> system.stats().equals(new Stats(0, 1, 0, 0, 2, 0)));
    }

    @Test
    void aMessageThatIsStashedAndThenCrashesEndsOnce() {
        Pid<Step> pid = spawn("a");
        Step both = ctx -> {
            ctx.stash();
            throw new IllegalStateException("after stashing");
        };

        pid.tell(both);
        run(pid, Context::unstashAll);
        done(system.poison(pid));

        deadLetter(both, CRASHED);
        assertThat(system.stats().failed()).isOne();
    }

    @Test
    void aStashedMessageCountsAsHandledOnlyOnceItIs() {
        Pid<Step> pid = spawn("a");
        pid.tell(new StashOnce(Step.NOTHING));
        pid.tell(Context::unstashAll);
        done(system.poison(pid));

        eventually(() -> system.stats().equals(new Stats(0, 2, 0, 0, 0, 0)));
    }

    @Test
    void theBacklogCountsWhatWaitsBehindTheRunningTurn() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = child(a, "b", Step.PROPS);
        hold(a);
        hold(b);
        a.tell(Step.NOTHING);
        b.tell(Step.NOTHING);
        b.tell(Step.NOTHING);

        assertThat(system.backlog(a)).isEqualTo(1);
        assertThat(system.backlog(b)).isEqualTo(2);
        assertThat(system.stats().backlog()).isEqualTo(3);
        assertThat(system.stats().actors()).isEqualTo(2);
    }

    @Test
    void allAreCountedTheLatestAreKeptAndFewAreLogged() {
        Pid<Object> pid = stopped();

        IntStream.range(0, 20_000).forEach(pid::tell);

        assertThat(system.deadLetters().count()).isEqualTo(20_000);
        assertThat(system.deadLetters().recent().stream().map(DeadLetter::message))
                .containsExactly(IntStream.range(19_000, 20_000).boxed().toArray());
        logs.await("/user/gone", "STOPPED");
        assertThat(logs.with("/user/gone")).hasSizeLessThan(1_000);
    }

    @Test
    void theLatestAreKeptInOrderWhicheverThreadsSentThem() throws InterruptedException {
        Pid<Object> pid = stopped();
        var random = new Random(1);
        int sent = 0;

        for (int round = 0; round < 300; round++) {
            int from = sent;
            int to = from + 1 + random.nextInt(round % 10 == 0 ? 1500 : 60);
            Thread.startVirtualThread(() -> IntStream.range(from, to).forEach(pid::tell))
                    .join();
            sent = to;

            assertThat(system.deadLetters().count()).isEqualTo(sent);
            assertThat(system.deadLetters().recent().stream()
                            .map(DeadLetter::message)
                            .toList())
                    .isEqualTo(IntStream.range(Math.max(0, sent - 1000), sent)
                            .boxed()
                            .toList());
        }
    }

    @Test
    void lettersFromManyThreadsAtOnceAreAllCounted() {
        Pid<Object> pid = stopped();

        try (var threads = Executors.newFixedThreadPool(20)) {
            for (int thread = 0; thread < 20; thread++) {
                threads.execute(() -> IntStream.range(0, 5_000).forEach(pid::tell));
            }
        }

        assertThat(system.deadLetters().count()).isEqualTo(100_000);
        assertThat(system.deadLetters().recent()).hasSize(1000);
    }

    @Test
    void theLogShowsTheTypeOfAMessageAndNotItsContent() {
        record Login(String password) {}
        stopped().tell(new Login("hunter2"));

        assertThat(logs.await("/user/gone", "Login")).doesNotContain("hunter2");
    }

    @Test
    void aListenerGetsLaterLettersInOrderUntilItIsClosed() {
        Pid<Object> pid = stopped();
        pid.tell("before");
        var subscription = system.deadLetters().subscribe(letter -> events.add(letter.message()));
        IntStream.range(0, 100).forEach(pid::tell);
        subscription.close();
        pid.tell("after");

        events.expect(IntStream.range(0, 100).boxed().toArray());
        system.close();
        events.expectNoMore();
        assertThat(subscription.missed()).isZero();
    }

    @Test
    void aListenerThatThrowsStillGetsTheNextLetter() {
        Pid<Object> pid = stopped();
        system.deadLetters().subscribe(letter -> {
            events.add(letter.message());
            throw new AssertionError("a broken listener");
        });

        pid.tell(1);
        pid.tell(2);

        events.expect(1, 2);
        logs.await("a broken listener");
    }

    @Test
    void aStuckListenerSlowsNobodyAndCountsWhatItMisses() {
        Pid<Object> pid = stopped();
        var open = new CompletableFuture<Void>();
        var got = new AtomicLong();
        var subscription = system.deadLetters().subscribe(_ -> {
            open.join();
            got.incrementAndGet();
        });

        IntStream.range(0, 101_000).forEach(pid::tell);
        open.complete(null);

        assertThat(subscription.missed()).isBetween(999L, 1_000L);
        eventually(() -> got.get() + subscription.missed() == 101_000);
    }
}
