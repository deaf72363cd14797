package dev.troupe.workflow.run;

import dev.troupe.workflow.RunState;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunMessage;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Keeps a run's one stored timer set. Turn owner only. */
final class RunTimer {
    // I1: the timer is due no later than the next thing that the run must do unprompted:
    //     - while an attempt is in the node's line, join the line again if the node has died;
    //     - while the method is stuck, try it again;
    //     - while a signal waits for a newer release, load the run on whichever node has it by then (C5).
    private static final String KEY = "wake";
    private static final RunMessage WAKE = new RunMessage.Wake();
    private static final long UNKNOWN = History.NEVER - 1;
    private static final long SECOND = 1_000_000;
    private static final long MIN_WATCH_IN_LINE = 30 * SECOND;
    private static final long WATCH_PER_TICKET = 1000; // so a long line wakes at most 1,000 runs a second
    private static final long MAX_WATCH_STUCK = 60 * SECOND;

    private final RunTurn run;
    private final History history;
    private final Compensation compensation;
    private final Waits waits;
    private long armed = History.NEVER;

    RunTimer(RunTurn run, Compensation compensation, Waits waits) {
        this.run = run;
        this.compensation = compensation;
        this.waits = waits;
        history = run.history;
    }

    /** Works out what the stored timer is set to, after a load. */
    void recovered() {
        RunState state = history.state();
        armed = state == RunState.WAITING || state.isEnded() ? nextDue() : UNKNOWN;
    }

    void fired() {
        armed = UNKNOWN;
    }

    /** Sets, moves or cancels the timer at the end of a turn. */
    void update() {
        long now = run.now();
        long watch = Math.min(nextWatch(now), lookAgain(waits.unreadableSince(), now));
        long due = Math.min(nextDue(), watch);
        if (watch != History.NEVER ? due >= armed : due == armed) {
            return;
        } else if (due == History.NEVER) {
            run.ctx().cancel(KEY);
        } else {
            run.ctx().after(KEY, Duration.of(Math.max(0, due - now), ChronoUnit.MICROS), WAKE);
        }
        armed = due;
    }

    /** Returns when the next wait ends, the next attempt is due, or the run's deadline passes. */
    private long nextDue() {
        if (history.outcome() != null) {
            return History.NEVER;
        } else if (history.failure() != null) {
            return history.divergence() == null ? compensation.due() : History.NEVER;
        }
        Entry next = history.divergence() == null ? history.nextDue() : null;
        return Math.min(
                history.isGoingForward() ? history.deadline() : History.NEVER,
                next == null ? History.NEVER : next.due());
    }

    private static long lookAgain(long heldUpSince, long now) {
        return heldUpSince == History.NEVER
                ? History.NEVER
                : now + Math.clamp(now - heldUpSince, SECOND, MAX_WATCH_STUCK);
    }

    /** Returns when to look at the run again, though nothing is due. The pauses double. */
    private long nextWatch(long now) {
        if (history.divergence() != null) {
            return lookAgain(history.divergedAt(), now);
        } else if (history.awaitsOnlyLimits()) {
            return History.NEVER; // a limit's line is stored, and its offer loads the run
        } else if (history.hasAnyInLine()) {
            return now + Math.max(MIN_WATCH_IN_LINE, run.host.line().length() * WATCH_PER_TICKET);
        }
        return History.NEVER; // a run with an attempt under way is found by its row
    }
}
