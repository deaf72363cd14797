package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Timers on the real clock. The test kit checks their exact times on a manual one. */
class TimerTest extends WithSystem {
    private final Pid<Step> pid = spawn("a");

    private void expectNoMore() {
        letTimersFire(SOON);
        sync(pid);
        events.expectNoMore();
    }

    @Test
    void aTimerFiresOnceAndNotEarly() {
        long start = System.nanoTime();
        run(pid, ctx -> {
            ctx.after("far", Duration.ofSeconds(Long.MAX_VALUE), events.note("far"));
            ctx.after("near", SOON, _ -> events.add(System.nanoTime() - start >= SOON.toNanos()));
        });

        events.expect(true);
        expectNoMore();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancellingOrReplacingDropsAMessageThatIsAlreadyQueued(boolean replace) {
        run(pid, ctx -> {
            ctx.after("key", Duration.ZERO, events.note("old"));
            eventually(() -> system.backlog(pid) == 1);
            if (replace) {
                ctx.after("key", Duration.ZERO, events.note("new"));
            } else {
                ctx.cancel("key");
                ctx.cancel("unknown");
                events.add("new");
            }
        });

        events.expect("new");
        expectNoMore();
    }

    @Test
    void aTimerMaySetItsOwnKeyAgain() {
        pid.tell(ctx -> ctx.after("key", SOON, again -> again.after("key", SOON, events.note("twice"))));
        events.expect("twice");
    }

    @Test
    void aPeriodicTimerTicksUntilItIsCancelled() {
        var ticks = new AtomicInteger();
        pid.tell(ctx -> ctx.every("tick", Duration.ofMillis(1), tick -> {
            events.add(ticks.incrementAndGet());
            if (ticks.get() == 3) {
                tick.cancel("tick");
            }
        }));

        events.expect(1, 2, 3);
        expectNoMore();
    }

    @Test
    void ticksDoNotPileUpBehindASlowTurn() {
        run(pid, ctx -> ctx.every("tick", Duration.ofMillis(1), Step.NOTHING));
        hold(pid);
        eventually(() -> system.backlog(pid) > 0);

        letTimersFire(SOON);

        assertThat(system.backlog(pid)).isOne();
    }

    @Test
    void aPeriodicTimerGoesOnAfterATickThatWasResumed() {
        system.spawn(Step.PROPS.supervisor(_ -> Decision.resume()))
                .tell(ctx -> ctx.every("tick", Duration.ofMillis(1), tick -> {
                    events.add("tick");
                    new Crash().run(tick);
                }));
        events.expect("tick", "tick", "tick");
    }

    @Test
    void aStoppedActorsTimersMakeNoDeadLetters() {
        run(pid, ctx -> {
            ctx.after("once", SOON, Step.NOTHING);
            ctx.every("tick", SOON, Step.NOTHING);
            ctx.stop();
        });
        done(system.stop(pid));

        letTimersFire(SOON);

        assertThat(system.deadLetters().count()).isZero();
    }

    @Test
    void aTimersMessageThatHasArrivedAndIsStashedIsBeyondCancelling() {
        Step once = new StashOnce(events.note("unstashed"));
        pid.tell(ctx -> ctx.after("key", Duration.ZERO, timer -> {
            events.add("seen");
            once.run(timer);
        }));
        events.expect("seen");

        run(pid, ctx -> {
            ctx.cancel("key");
            ctx.unstashAll();
        });

        events.expect("seen", "unstashed");
    }

    @Test
    void aDelayThatHasPassedFiresAtOnce() {
        spawn("late").tell(ctx -> ctx.after("key", Duration.between(ctx.now(), Instant.EPOCH), events.note("fired")));
        events.expect("fired");
    }
}
