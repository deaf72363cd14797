package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Signal;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.Trace;
import dev.troupe.core.mail.Turn;
import dev.troupe.core.schedule.Clock;
import dev.troupe.core.schedule.Lane;
import org.jspecify.annotations.Nullable;

/**
 * How an actor's instances begin and end (G8). Turn owner only. Waiting for children and backing off are phases in which
 * the cell is suspended, so they hold no thread.
 *
 * <pre>
 *   RUNNING --crash, order or stop--> ENDING --children gone, stopped() run--+--> DEAD
 *      ^                                                                    |
 *      +------------ factory and started() run ---------- BETWEEN <---------+
 * </pre>
 */
final class Lifecycle<T> {
    /** What the cell does next. */
    enum Step {
        RUN,
        AGAIN,
        SUSPEND,
        DONE
    }

    private enum Phase {
        RUNNING,
        ENDING,
        BETWEEN,
        DEAD
    }

    /** Why the instance is ending. After a passivation or an entity's own stop, mail brings a new instance. */
    private enum Ending {
        RESTART,
        PASSIVATE,
        QUIT,
        STOP
    }

    private record Crash(Throwable cause, Trace trace, boolean atStart) {}

    private record Pause(long sinceNanos, Clock.Alarm alarm) {}

    private final Cell<T> cell;
    private Phase phase = Phase.RUNNING;
    private Ending ending = Ending.STOP;
    private boolean quitting;
    private boolean escalating;
    private @Nullable Crash crash; // from the moment it happens until it is resumed, or the next instance is made
    private volatile @Nullable Throwable trouble; // its cause, for other threads
    private @Nullable FailureHistory history;
    private @Nullable Actor<T> lastInstance; // between instances
    private volatile @Nullable Class<?> lastClass; // of the last instance that has stopped
    private @Nullable Idleness idleness; // while an instance runs that may be passivated
    private @Nullable Pause pause; // between instances, if the supervisor asked for one
    private long delayNanos; // of the restart that is under way

    Lifecycle(Cell<T> cell) {
        this.cell = cell;
    }

    /** An instance that may be passivated has started. */
    void watchIdleness() {
        idleness = new Idleness(cell);
    }

    @Nullable
    Actor<T> lastInstance() {
        return lastInstance;
    }

    /** Notes a crash, on which the supervisor decides before the next message. */
    void crashed(Throwable cause, Trace trace, boolean atStart) {
        crash = new Crash(cause, trace, atStart);
        trouble = cause;
        cell.family.stage.crashed(cell, cause, trace);
        cell.nudge();
    }

    /** The actor has asked to stop after the current message. */
    void quit() {
        if (phase != Phase.RUNNING) {
            return;
        } else if (cell.family.table == null || Turn.current().envelope() instanceof Signal) {
            cell.requestStop(false); // if an entity quits in started(), its mail would start instances without end
        } else {
            quitting = true;
            cell.nudge();
        }
    }

    void afterTurn() {
        if (history != null) {
            history.recovered();
        }
        if (idleness != null) {
            idleness.afterTurn();
        }
    }

    /** Any thread. */
    @Nullable
    Class<?> lastClass() {
        return lastClass;
    }

    boolean isEnding() {
        return phase == Phase.ENDING;
    }

    /** Returns the crash that the actor is recovering from or died of. Any thread. */
    @Nullable
    Throwable trouble() {
        return trouble;
    }

    /** Moves on as far as it can without waiting. The position is the last envelope that the cell has taken. */
    Step advance(boolean stopRequested, Envelope position, Turn turn) {
        if (stopRequested && (phase == Phase.RUNNING || ending != Ending.STOP)) {
            end(Ending.STOP, position);
        }
        return switch (phase) {
            case RUNNING -> whileRunning(position, turn);
            case ENDING -> finishEnding(position, turn);
            case BETWEEN -> startAgain(position, turn);
            case DEAD -> Step.DONE;
        };
    }

    private Step whileRunning(Envelope position, Turn turn) {
        if (quitting) {
            end(Ending.QUIT, position);
        } else if (crash != null) {
            supervise(crash, position, turn);
        } else {
            switch (cell.extras().nextOrder()) {
                case null -> {
                    return Step.RUN;
                }
                case Order.Restart(long delay) -> {
                    if (PoolTarget.isParent(cell)) {
                        cell.family.renew(cell);
                        cell.extras().children().restartAll(delay, null);
                    } else {
                        restart(delay, position);
                    }
                }
                case Order.Escalate(Throwable cause, Trace trace) -> crashed(cause, trace, false);
                case Order.Passivate() -> passivateIfIdle(position);
                case Order.PassivateIfDue() -> {
                    Idleness quiet = idleness;
                    if (quiet != null && !(quiet.isDue() && passivateIfIdle(position))) {
                        quiet.lookAgain();
                    }
                }
            }
        }
        return Step.AGAIN;
    }

    private void supervise(Crash failure, Envelope position, Turn turn) {
        Decision decision =
                Hooks.decide(cell, history().add(failure.cause(), cell.post().scheduler()), failure.trace(), turn);
        // An actor that cannot start would otherwise keep a poison pill or a shutdown waiting for ever.
        boolean giveUp = failure.atStart() && (cell.isClosed() || cell.post().isClosing());
        long delay = Target.nanos(decision.delay(), "delay");
        switch (decision.action()) {
            case RESUME -> {
                if (failure.atStart()) {
                    end(Ending.STOP, position);
                } else {
                    forgetCrash();
                }
            }
            case RESTART -> {
                if (giveUp) {
                    end(Ending.STOP, position);
                } else {
                    if (decision.siblingsToo()) {
                        cell.family.restartAll(delay, cell);
                    }
                    restart(delay, position);
                }
            }
            case STOP, ESCALATE -> {
                escalating = decision.action() == Decision.Action.ESCALATE;
                if (decision.siblingsToo()) {
                    cell.family.members().forEach(member -> member.requestStop(false));
                }
                end(Ending.STOP, position);
            }
        }
    }

    private void restart(long delay, Envelope position) {
        delayNanos = delay;
        end(Ending.RESTART, position);
    }

    private boolean passivateIfIdle(Envelope position) {
        boolean idle = cell.backlog() == 0
                && !cell.extras().hasTies()
                && !(cell.instance instanceof Cell.Busy busy && busy.isBusy());
        if (idle) {
            end(Ending.PASSIVATE, position);
        }
        return idle;
    }

    /** Fails what can no longer be answered, first, and then tells the children to stop. */
    private void end(Ending why, Envelope position) {
        phase = Phase.ENDING;
        ending = why;
        quitting = false;
        cancelAlarms();
        Extras<T> extras = cell.extras();
        if (why == Ending.STOP) {
            cell.close();
            extras.discardStash(true, trouble);
            for (Envelope at = position; !(at instanceof Signal.End); ) {
                Envelope successor = at.awaitNext();
                cell.take(at, successor);
                successor.discard(cell, DeadLetter.Reason.STOPPED, trouble);
                at = successor;
            }
        } else if (why == Ending.QUIT) {
            extras.discardStash(false, trouble);
        }
        if (why == Ending.RESTART) {
            extras.endInstance(AskException.Reason.CRASHED, "restarted", trouble);
        } else {
            extras.endInstance(AskException.Reason.STOPPED, "stopped", trouble);
        }
        Family children = extras.childrenIfAny();
        if (children != null) {
            cell.waitOn(children);
            children.close(cell.post().isClosing() && why == Ending.STOP);
        }
    }

    private Step finishEnding(Envelope position, Turn turn) {
        Family children = cell.children();
        if (children != null) {
            if (!children.isEmpty()) {
                return Step.SUSPEND;
            }
            cell.waitOn(null);
        }
        Actor<T> instance = cell.instance;
        if (instance != null) {
            lastInstance = instance;
            if (lastClass != instance.getClass()) {
                lastClass = instance.getClass();
            }
            Hooks.stop(cell, instance, crashTrace(), turn);
        }
        switch (ending) {
            case STOP -> {
                return die();
            }
            case RESTART -> {
                if (delayNanos > 0) {
                    pause = new Pause(clock().nanoTime(), clock().schedule(delayNanos, cell::nudge));
                }
            }
            case PASSIVATE, QUIT -> {
                Watchers watchers = cell.extras().watchers();
                boolean unstashed = cell.extras().hasUnstashed();
                if (ending == Ending.QUIT
                        ? !unstashed && cell.tryRetire(position)
                        : watchers.endUnseen(() -> cell.tryRetire(position))) {
                    return die();
                } else if (ending == Ending.QUIT) {
                    watchers.takeUnless(cell::isClosed).forEach(watcher -> watcher.stopped(trouble));
                }
            }
        }
        phase = Phase.BETWEEN;
        return Step.AGAIN;
    }

    private Step startAgain(Envelope position, Turn turn) {
        if (cell.isClosed() && cell.backlog() == 0 && !cell.extras().hasUnstashed()) {
            end(Ending.STOP, position);
            return Step.AGAIN;
        }
        if (pause != null
                && clock().nanoTime() - pause.sinceNanos() < delayNanos
                && !cell.post().isClosing()) {
            return Step.SUSPEND;
        }
        cancelAlarms();
        while (cell.extras().nextOrder() != null) {
            // They were meant for the old instance.
        }
        cell.family.renew(cell);
        Family children = cell.children();
        if (children != null) {
            children.reopen();
        }
        if (ending == Ending.RESTART) {
            history().restarted();
            cell.family.stage.restarted(cell);
        }
        Trace trace = crashTrace();
        forgetCrash();
        phase = Phase.RUNNING;
        Hooks.start(cell, trace, turn);
        if (cell.instance != null) {
            lastInstance = null;
        }
        return Step.AGAIN;
    }

    /** The name is free before a watcher hears, and the parent hears of an escalation before it sees the child gone. */
    private Step die() {
        phase = Phase.DEAD;
        lastInstance = null;
        Turn.current().countRest();
        cell.leave();
        if (escalating && crash != null && cell.family.owner != null) {
            cell.family.owner.order(new Order.Escalate(crash.cause(), crash.trace()));
        }
        cell.extras().watchers().takeAll().forEach(watcher -> watcher.stopped(trouble));
        cell.family.remove(cell, trouble);
        Lane lane = cell.settings().lane();
        if (lane != null) {
            lane.release();
        }
        return Step.DONE;
    }

    /** Lets a pool's watchers learn of the crash that ended its last member. Any thread, before the stop. */
    void blame(@Nullable Throwable cause) {
        trouble = cause;
    }

    private void forgetCrash() {
        crash = null;
        trouble = null;
    }

    private @Nullable Trace crashTrace() {
        return crash == null ? null : crash.trace();
    }

    private FailureHistory history() {
        if (history == null) {
            history = new FailureHistory();
        }
        return history;
    }

    private void cancelAlarms() {
        if (idleness != null) {
            idleness.cancel();
            idleness = null;
        }
        if (pause != null) {
            pause.alarm().cancel();
            pause = null;
        }
    }

    private Clock clock() {
        return cell.post().scheduler().clock();
    }
}
