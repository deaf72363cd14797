package dev.troupe;

import static dev.troupe.DeadLetter.Reason.INTERRUPTED;
import static dev.troupe.DeadLetter.Reason.MAILBOX_FULL;
import static dev.troupe.DeadLetter.Reason.STOPPED;
import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** G5: a full mailbox slows the sender, or says no, but never loses a message. */
class BackpressureTest extends WithSystem {
    private static final Props<Step> ONE = Step.PROPS.mailbox(1);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 10_000})
    void aMailboxTakesExactlyItsCapacity(int capacity) {
        Pid<Step> pid = system.spawn(capacity == 10_000 ? Step.PROPS : Step.PROPS.mailbox(capacity));
        for (int round = 0; round < 2; round++) {
            Gate gate = hold(pid);
            assertThat(IntStream.range(0, capacity).allMatch(_ -> pid.tell(Step.NOTHING, Duration.ZERO)))
                    .isTrue();
            assertThat(pid.tell(Step.NOTHING, Duration.ZERO)).isFalse();
            assertThat(system.backlog(pid)).isEqualTo(capacity);
            gate.open();
        }
    }

    @Test
    void theBoundHoldsAgainstManySenders() {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(100).overflow(Overflow.REJECT));
        hold(pid);

        long taken = IntStream.range(0, 4)
                .mapToObj(_ -> Background.start(() -> IntStream.range(0, 1_000)
                        .filter(_ -> pid.tell(Step.NOTHING))
                        .count()))
                .toList()
                .stream()
                .mapToLong(Waits::done)
                .sum();

        assertThat(taken).isEqualTo(100);
        assertThat(system.deadLetters().count()).isEqualTo(3_900);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadWaitsForRoom(boolean virtual) {
        Pid<Step> pid = system.spawn(ONE);
        Gate gate = fill(pid);
        var sender =
                Background.start(virtual, () -> pid.tell(events.note("late"))).blocked();
        assertThat(system.backlog(pid)).isOne();

        gate.open();

        assertThat(done(sender)).isTrue();
        events.expect("late");
    }

    @Test
    void aWaitingSenderGetsInAsSoonAsThereIsRoom() {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(100));
        Gate first = hold(pid);
        pid.tell(gate());
        IntStream.range(0, 99).forEach(_ -> pid.tell(Step.NOTHING));
        var sender = Background.start(() -> pid.tell(Step.NOTHING)).blocked();

        first.open();

        assertThat(done(sender)).isTrue();
    }

    @Test
    void manyActorsWaitForRoomWhileOthersRun() {
        Pid<Step> pid = system.spawn(ONE);
        Gate gate = fill(pid);
        for (int i = 0; i < 200; i++) {
            system.spawn(Step.PROPS).tell(_ -> {
                events.add("sending");
                pid.tell(events.note("handled"));
            });
        }
        assertThat(events.next(200)).containsOnly("sending");
        sync(spawn("bystander"));
        assertThat(system.backlog(pid)).isOne();

        gate.open();

        assertThat(events.next(200)).containsOnly("handled");
    }

    @Test
    void rejectRefusesAtOnce() {
        Pid<Step> pid = system.spawn(ONE.overflow(Overflow.REJECT));
        fill(pid);
        Step refused = events.note("refused");

        assertThat(pid.tell(refused)).isFalse();
        assertThat(pid.tell(Step.NOTHING, NEVER)).isFalse();
        fails(() -> pid.ask(Ping::new, NEVER), AskException.Reason.MAILBOX_FULL, false);
        fails(ping(pid), AskException.Reason.MAILBOX_FULL, false);

        deadLetter(refused, MAILBOX_FULL);
        assertThat(system.deadLetters().count()).isEqualTo(4);
    }

    @Test
    void aWaitEndsAtItsLimit() {
        Pid<Step> pid = system.spawn(ONE);
        Gate gate = fill(pid);
        Step refused = events.note("refused");

        assertThat(pid.tell(refused, SOON)).isFalse();
        fails(() -> pid.ask(_ -> events.note("asked"), SOON), AskException.Reason.MAILBOX_FULL, false);
        fails(pid.askAsync(_ -> events.note("asked"), SOON), AskException.Reason.MAILBOX_FULL, false);

        deadLetter(refused, MAILBOX_FULL);
        gate.open();
        sync(pid);
        events.expectNoMore();
    }

    @Test
    void askAsyncReturnsOnlyOnceItIsQueued() {
        Pid<Step> pid = system.spawn(ONE);
        Gate gate = fill(pid);
        var sender = Background.start(() -> ping(pid)).blocked();
        assertThat(sender.isDone()).isFalse();

        gate.open();

        assertThat(done(done(sender))).isEqualTo("pong");
    }

    @Test
    void anInterruptEndsTheWaitAndPassesItsPlaceOn() {
        Pid<Step> pid = system.spawn(ONE);
        Gate gate = fill(pid);
        Step dropped = events.note("dropped");
        var first = Background.start(() -> List.of(pid.tell(dropped), Thread.interrupted()))
                .blocked();
        Background.start(() -> pid.tell(events.note("second"))).blocked();

        first.interrupt();

        assertThat(done(first)).containsExactly(false, true);
        deadLetter(dropped, INTERRUPTED);
        gate.open();
        events.expect("second");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stopAndPoisonWakeWaitingSenders(boolean poison) {
        Pid<Step> pid = system.spawn(ONE);
        fill(pid);
        Step dropped = events.note("dropped");
        var sender = Background.start(() -> pid.tell(dropped)).blocked();

        var _ = poison ? system.poison(pid) : system.stop(pid);

        assertThat(done(sender)).isFalse();
        deadLetter(dropped, STOPPED);
    }

    @ParameterizedTest
    @EnumSource(Overflow.class)
    void timerPipeAndWatchMessagesEnterAFullMailbox(Overflow overflow) {
        Pid<Step> pid = system.spawn(ONE.overflow(overflow));
        Pid<Step> watched = spawn("watched");
        Gate work = gate();
        Gate gate = gate();
        pid.tell(ctx -> {
            pid.tell(Step.NOTHING);
            ctx.watch(watched, _ -> events.note("watch"));
            ctx.after("timer", Duration.ZERO, events.note("timer"));
            ctx.pipe(
                    "pipe",
                    () -> {
                        work.pass();
                        return "pipe";
                    },
                    (result, _) -> events.note(result));
            gate.pass();
        });
        gate.entered();

        work.open();
        done(system.stop(watched));
        eventually(() -> system.backlog(pid) == 4);

        gate.open();
        events.expectInAnyOrder("watch", "timer", "pipe");
        assertThat(system.deadLetters().count()).isZero();
    }
}
