package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Supervisor;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * How an actor's instances begin and end (G8). Turn owner only. Waiting for children and backing off are phases in
 * which the cell is suspended, so they hold no thread.
 *
 * <pre>
 *   RUNNING --crash, request, stop--> ENDING --children gone, stopped() run--+--> DEAD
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
        RELEASING, // the start of ENDING, which is repeated if the heap runs out in it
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
    private volatile @Nullable Throwable pendingCrash; // its cause, for other threads
    private @Nullable FailureHistory history;
    private @Nullable Actor<T> lastInstance; // between instances
    private @Nullable SoftInstance<T> softInstance; // after a crash for lack of memory
    private volatile @Nullable Class<?> lastClass; // of the last instance that has stopped
    private @Nullable IdleTimer idleTimer; // while an instance runs that may be passivated
    private @Nullable Pause pause; // between instances, if the supervisor asked for one
    private @Nullable Envelope drainedTo; // the last envelope that a stop has discarded
    private boolean removed; // from its family
    private long delayNanos; // of the restart that is under way

    Lifecycle(Cell<T> cell) {
        this.cell = cell;
    }

    /** An instance that may be passivated has started. */
    void startIdleTimer() {
        idleTimer = new IdleTimer(cell);
    }

    @Nullable
    Actor<T> lastInstance() {
        return lastInstance;
    }

    void keepSoftly(SoftInstance<T> instance) {
        softInstance = instance;
    }

    /** Gives the cell back an instance that was kept softly, if it is still there. */
    void reclaimInstance() {
        if (softInstance != null) {
            softInstance.returnTo(cell);
            softInstance = null;
        }
    }

    /** Notes a crash, on which the supervisor decides before the next message. */
    void crashed(Throwable cause, Trace trace, boolean atStart) {
        crash = new Crash(cause, trace, atStart);
        pendingCrash = cause;
        cell.family.tree.crashed(cell, cause, trace);
        cell.signalControl();
    }

    /** The actor has asked to stop after the current message. */
    void quit() {
        if (phase != Phase.RUNNING) {
            return;
        } else if (cell.family.table == null || ThreadContext.current().envelope() instanceof Signal) {
            cell.requestStop(false); // if an entity quits in started(), its mail would start instances without end
        } else {
            quitting = true;
            cell.signalControl();
        }
    }

    void afterTurn() {
        if (history != null) {
            history.recovered();
        }
        if (idleTimer != null) {
            idleTimer.afterTurn();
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
    Throwable pendingCrash() {
        return pendingCrash;
    }

    /** Moves on as far as it can without waiting. The position is the last envelope that the cell has taken. */
    Step advance(boolean stopRequested, Envelope position, ThreadContext context) {
        if (stopRequested && phase != Phase.DEAD && (phase == Phase.RUNNING || ending != Ending.STOP)) {
            end(Ending.STOP, position);
        }
        return switch (phase) {
            case RUNNING -> whileRunning(position, context);
            case RELEASING -> {
                release(position);
                yield Step.AGAIN;
            }
            case ENDING -> finishEnding(position, context);
            case BETWEEN -> startAgain(position, context);
            case DEAD -> die();
        };
    }

    private Step whileRunning(Envelope position, ThreadContext context) {
        if (quitting) {
            end(Ending.QUIT, position);
        } else if (crash != null) {
            supervise(crash, position, context);
        } else {
            switch (cell.extras().nextRequest()) {
                case null -> {
                    return Step.RUN;
                }
                case ControlRequest.Restart(long delay) -> {
                    if (PoolTarget.isParent(cell)) {
                        cell.family.renew(cell);
                        cell.extras().children().restartAll(delay, null);
                    } else {
                        restart(delay, position);
                    }
                }
                case ControlRequest.Escalate(Throwable cause, Trace trace) -> crashed(cause, trace, false);
                case ControlRequest.Passivate() -> passivateIfIdle(position);
                case ControlRequest.PassivateIfDue() -> {
                    IdleTimer quiet = idleTimer;
                    if (quiet != null && !(quiet.isDue() && passivateIfIdle(position))) {
                        quiet.reschedule();
                    }
                }
            }
        }
        return Step.AGAIN;
    }

    private void supervise(Crash failure, Envelope position, ThreadContext context) {
        boolean timed = !Supervisor.standard().equals(cell.settings().supervisor());
        Decision decision = Hooks.decide(
                cell, history().add(failure.cause(), timed, cell.mailContext().scheduler()), failure.trace(), context);
        // An actor that cannot start would otherwise keep a poison pill or a shutdown waiting for ever.
        boolean giveUp =
                failure.atStart() && (cell.isClosed() || cell.mailContext().isClosing());
        long delay = Target.nanos(decision.delay(), "delay");
        switch (decision.action()) {
            case RESUME -> {
                if (failure.atStart()) {
                    end(Ending.STOP, position);
                } else {
                    resume(position);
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

    private void resume(Envelope position) {
        reclaimInstance();
        if (cell.instance != null) {
            forgetCrash();
        } else {
            restart(0, position); // the instance was dropped to free the heap
        }
    }

    private void restart(long delay, Envelope position) {
        delayNanos = delay;
        end(Ending.RESTART, position);
    }

    private boolean passivateIfIdle(Envelope position) {
        boolean idle = cell.backlog() == 0
                && !cell.extras().preventsPassivation()
                && !(cell.instance instanceof LocalActor.Busy busy && busy.isBusy());
        if (idle) {
            end(Ending.PASSIVATE, position);
        }
        return idle;
    }

    /** Fails what can no longer be answered, first, and then tells the children to stop. */
    private void end(Ending why, Envelope position) {
        phase = Phase.RELEASING;
        ending = why;
        quitting = false;
        release(position);
    }

    private void release(Envelope position) {
        Ending why = ending;
        cancelAlarms();
        Extras<T> extras = cell.extras();
        if (why == Ending.STOP) {
            cell.close();
            extras.discardStash(true, pendingCrash);
            for (Envelope at = drainedTo == null ? position : drainedTo; !(at instanceof Signal.End); ) {
                Envelope successor = at.awaitNext();
                successor.discard(cell, DeadLetter.Reason.STOPPED, pendingCrash);
                cell.take(at, successor);
                at = successor;
                drainedTo = at;
            }
        } else if (why == Ending.QUIT) {
            extras.discardStash(false, pendingCrash);
        }
        if (why == Ending.RESTART) {
            extras.endInstance(AskException.Reason.CRASHED, "restarted", pendingCrash);
        } else {
            extras.endInstance(AskException.Reason.STOPPED, "stopped", pendingCrash);
        }
        Family children = extras.childrenIfAny();
        if (children != null) {
            cell.waitOn(children);
            children.close(cell.mailContext().isClosing() && why == Ending.STOP);
        }
        phase = Phase.ENDING;
    }

    private Step finishEnding(Envelope position, ThreadContext context) {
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
        }
        if (instance != null || softInstance != null) {
            Hooks.stop(cell, crashTrace(), context);
        }
        switch (ending) {
            case STOP -> {
                return die();
            }
            case RESTART -> {
                if (delayNanos > 0) {
                    pause = new Pause(clock().nanoTime(), clock().schedule(delayNanos, cell::signalControl));
                }
            }
            case PASSIVATE, QUIT -> {
                Watchers watchers = cell.extras().watchers();
                boolean unstashed = cell.extras().hasUnstashed();
                if (ending == Ending.QUIT
                        ? !unstashed && cell.tryRetire(position)
                        : watchers.endIfPassivated(() -> cell.tryRetire(position))) {
                    return die();
                } else if (ending == Ending.QUIT) {
                    watchers.takeUnless(cell::isClosed).forEach(watcher -> watcher.stopped(pendingCrash));
                }
            }
        }
        phase = Phase.BETWEEN;
        return Step.AGAIN;
    }

    private Step startAgain(Envelope position, ThreadContext context) {
        if (cell.isClosed() && cell.backlog() == 0 && !cell.extras().hasUnstashed()) {
            end(Ending.STOP, position);
            return Step.AGAIN;
        }
        if (pause != null
                && clock().nanoTime() - pause.sinceNanos() < delayNanos
                && !cell.mailContext().isClosing()) {
            return Step.SUSPEND;
        }
        cancelAlarms();
        while (cell.extras().nextRequest() != null) {
            // They were meant for the old instance.
        }
        cell.family.renew(cell);
        Family children = cell.children();
        if (children != null) {
            children.reopen();
        }
        if (ending == Ending.RESTART) {
            history().restarted();
            cell.family.tree.restarted(cell);
        }
        Trace trace = crashTrace();
        forgetCrash();
        phase = Phase.RUNNING;
        Hooks.start(cell, trace, context);
        if (cell.instance != null) {
            lastInstance = null;
        }
        return Step.AGAIN;
    }

    /** The name is free before a watcher hears, and the parent hears of an escalation before it sees the child gone. */
    private Step die() {
        phase = Phase.DEAD;
        lastInstance = null;
        ThreadContext.current().countIdle();
        cell.leave();
        if (escalating && crash != null && cell.family.owner != null) {
            cell.family.owner.request(new ControlRequest.Escalate(crash.cause(), crash.trace()));
        }
        cell.extras().watchers().takeAll().forEach(watcher -> watcher.stopped(pendingCrash));
        if (!removed) {
            removed = true;
            cell.family.remove(cell, pendingCrash);
        }
        TaskExecutor dedicated = cell.settings().dedicated();
        if (dedicated != null) {
            dedicated.release();
        }
        return Step.DONE;
    }

    /** Lets a pool's watchers learn of the crash that ended its last member. Any thread, before the stop. */
    void inheritCrash(@Nullable Throwable cause) {
        pendingCrash = cause;
    }

    private void forgetCrash() {
        crash = null;
        pendingCrash = null;
    }

    private @Nullable Trace crashTrace() {
        return crash == null ? null : crash.trace();
    }

    private FailureHistory history() {
        if (history == null) {
            cell.extras().path = cell.path();
            history = new FailureHistory();
        }
        return history;
    }

    private void cancelAlarms() {
        if (idleTimer != null) {
            idleTimer.cancel();
            idleTimer = null;
        }
        if (pause != null) {
            pause.alarm().cancel();
            pause = null;
        }
    }

    private Clock clock() {
        return cell.mailContext().scheduler().clock();
    }
}
