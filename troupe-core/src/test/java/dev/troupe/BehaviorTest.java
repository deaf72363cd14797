package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.StashOnce;
import dev.troupe.fixture.WithSystem;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Become and the stash. */
class BehaviorTest extends WithSystem {
    private Step become(String name) {
        return ctx -> ctx.become((next, step) -> {
            events.add(name);
            step.run(next);
        });
    }

    @Test
    void becomeTakesTheLaterMessagesAndLeavesTheHooksAndARestartUndoesIt() {
        Pid<Step> pid = system.spawn(events.lifecycle("a"));

        pid.tell(become("second"));
        pid.tell(become("third"));
        pid.tell(new Crash());
        pid.tell(events.note("plain again"));

        events.expect("a1 started", "second", "third", "a1 stopped", "a2 started", "plain again");
    }

    @Test
    void unstashedMessagesGoAheadOfTheMailboxOldestFirst() {
        Pid<Step> pid = spawn("a");
        Gate gate = hold(pid);
        pid.tell(new StashOnce(events.note(1)));
        pid.tell(new StashOnce(events.note(2)));
        pid.tell(Context::unstashAll);
        pid.tell(events.note(3));

        gate.open();

        events.expect(1, 2, 3);
    }

    @Test
    void stashingAgainWhileUnstashingKeepsTheOrder() {
        Pid<Step> pid = spawn("a");
        pid.tell(new StashOnce(new StashOnce(events.note(1))));
        pid.tell(new StashOnce(Context::unstashAll));
        pid.tell(new StashOnce(events.note(2)));
        pid.tell(Context::unstashAll);

        events.expect(1, 2);
    }

    @Test
    void aMessageMayStashItselfAndUnstashInOneTurn() {
        Pid<Step> pid = spawn("a");
        var once = new StashOnce(events.note("again"));
        pid.tell(ctx -> {
            once.run(ctx);
            ctx.unstashAll();
        });

        events.expect("again");
        done(system.poison(pid));
        eventually(() -> system.stats().equals(new Stats(0, 1, 0, 0, 0, 0)));
    }

    @Test
    void unstashedMessagesSurviveACrashOfOneOfThem() {
        Pid<Step> pid = spawn("a");
        pid.tell(new StashOnce(new Crash()));
        pid.tell(new StashOnce(events.note("second")));
        pid.tell(Context::unstashAll);

        events.expect("second");
    }

    @Test
    void aStopGoesAheadOfUnstashedMessages() {
        Pid<Step> pid = spawn("a");
        Step stashed = new StashOnce(Step.NOTHING);
        pid.tell(stashed);
        pid.tell(ctx -> {
            ctx.unstashAll();
            ctx.stop();
        });

        deadLetter(stashed, DeadLetter.Reason.STOPPED);
    }

    @Test
    void theStashHoldsAsManyAsTheMailbox() {
        Pid<Step> pid = system.spawn("a", Step.PROPS.mailbox(2));
        Step third = new StashOnce(events.note(3));
        pid.tell(new StashOnce(events.note(1)));
        pid.tell(new StashOnce(events.note(2)));
        pid.tell(third);

        assertThat(deadLetter(third, DeadLetter.Reason.CRASHED).cause())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("/user/a", "stash");
        pid.tell(Context::unstashAll);
        events.expect(1, 2);
    }

    @Test
    void stashNeedsAMessageThatIsNotStashedYet() {
        Pid<Step> pid = system.spawn(() -> new Step.Runner() {
            @Override
            public void started(Context<Step> ctx) {
                ctx.unstashAll();
                events.add(catchThrowable(ctx::stash));
            }
        });
        pid.tell(ctx -> {
            ctx.stash();
            events.add(catchThrowable(ctx::stash));
        });

        assertThat(events.next(2)).hasOnlyElementsOfType(IllegalStateException.class);
    }

    @Test
    void timerPipeAndWatchMessagesCanBeStashed() {
        Pid<Step> gone = spawn("gone");
        done(system.stop(gone));
        Function<String, Step> stashing = name -> {
            events.add("made");
            return new StashOnce(events.note(name));
        };
        Pid<Step> pid = spawn("a");
        pid.tell(ctx -> {
            ctx.after("timer", Duration.ZERO, stashing.apply("timer"));
            ctx.pipe("pipe", () -> "pipe", (name, _) -> stashing.apply(name));
            ctx.watch(gone, _ -> stashing.apply("watch"));
        });
        events.expect("made", "made", "made");
        letTimersFire(SOON);

        pid.tell(Context::unstashAll);

        events.expectInAnyOrder("timer", "pipe", "watch");
    }
}
