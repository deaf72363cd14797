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
import java.util.Objects;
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
    /** What another thread asks of an actor, apart from stopping. */
    sealed interface Order {
        record Restart(long delayNanos) implements Order {}

        record Escalate(Throwable cause, Trace trace) implements Order {}

        record Passivate() implements Order {}

        record PassivateIfDue() implements Order {}
    }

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

    private final Cell<T> cell;
    private Phase phase = Phase.RUNNING;
    private Ending ending = Ending.STOP;
    private boolean quitting;
    private boolean escalating;
    private boolean looksRarely; // whether the alarm for idleness is further off than the idle time
    private @Nullable Crash crash; // from the moment it happens until it is resumed, or the next instance is made
    private volatile @Nullable Throwable trouble; // its cause, for other threads
    private @Nullable FailureHistory history;
    private @Nullable Actor<T> lastInstance; // between instances
    private volatile @Nullable Class<?> lastClass; // of the last instance that has stopped
    private Clock.@Nullable Alarm alarm; // for idleness while running, and for backoff between instances
    private long sinceNanos; // the last turn while running, and the start of the backoff between instances
    private long delayNanos;

    Lifecycle(Cell<T> cell) {
        this.cell = cell;
    }

    /** Makes an instance and runs its {@code started}. It is static so that most actors never need a lifecycle. */
    static <T> void start(Cell<T> cell, @Nullable Trace trace, Turn turn) {
        var hook = new Signal(cell, trace);
        boolean hopeless = false;
        turn.beginHook(hook);
        try {
            Actor<T> made = Objects.requireNonNull(cell.factory.get(), "The factory returned null");
            Extras<T> extras = cell.extrasIfAny();
            hopeless = !cell.family
                    .stage
                    .kind(cell.factory)
                    .isNew(made, extras == null ? null : extras.lifecycle.lastInstance);
            if (hopeless) {
                throw new IllegalStateException("The factory of " + cell.path() + " returned the same object twice."
                        + " It must make a new one each time, as in Counter::new.");
            }
            cell.instance = made;
            cell.behavior = made;
            made.started(new ActorContext<>(cell));
            if (cell.settings().idleNanos() > 0) {
                cell.lifecycle().sinceNanos = cell.lifecycle().clock().nanoTime();
                cell.lifecycle().setIdleAlarm(cell.settings().idleNanos());
            }
        } catch (Throwable e) {
            turn.holdOutputs(null);
            cell.lifecycle().crashed(e, hook.trace(cell.post()), true);
            if (hopeless) {
                cell.requestStop(true); // the supervisor hears of it, but cannot restart an actor that is closed
            }
        } finally {
            turn.end();
        }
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
        if (cell.settings().idleNanos() > 0) {
            sinceNanos = clock().nanoTime();
            if (looksRarely) {
                looksRarely = false;
                setIdleAlarm(cell.settings().idleNanos());
            }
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
                    Family members = cell.children();
                    if (members != null && members.isPool()) {
                        members.members().forEach(member -> member.order(new Order.Restart(delay)));
                    } else {
                        restart(delay, position);
                    }
                }
                case Order.Escalate(Throwable cause, Trace trace) -> crashed(cause, trace, false);
                case Order.Passivate() -> passivateIfIdle(position);
                case Order.PassivateIfDue() -> {
                    long idleNanos = cell.settings().idleNanos();
                    long quietNanos = clock().nanoTime() - sinceNanos;
                    if (quietNanos < idleNanos) {
                        setIdleAlarm(idleNanos - quietNanos);
                    } else if (!passivateIfIdle(position)) {
                        // On a test's clock the looks grow rarer, or a wait of days would consist of them.
                        looksRarely = clock().isSimulated();
                        setIdleAlarm(looksRarely ? quietNanos : idleNanos);
                    }
                }
            }
        }
        return Step.AGAIN;
    }

    private void supervise(Crash failure, Envelope position, Turn turn) {
        if (history == null) {
            history = new FailureHistory();
        }
        Decision decision;
        turn.beginHook(new Signal(cell, failure.trace()));
        try {
            decision = Objects.requireNonNull(
                    cell.settings()
                            .supervisor()
                            .decide(history.add(failure.cause(), cell.post().scheduler())),
                    "The supervisor returned null");
        } catch (Throwable e) {
            cell.family.stage.logFailure("The supervisor of " + cell.path() + " failed, so the actor stops", e);
            decision = Decision.stop();
        } finally {
            turn.end();
        }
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
                    cell.family.siblings(cell, decision).forEach(sibling -> sibling.order(new Order.Restart(delay)));
                    restart(delay, position);
                }
            }
            case STOP, ESCALATE -> {
                escalating = decision.action() == Decision.Action.ESCALATE;
                cell.family.siblings(cell, decision).forEach(sibling -> sibling.requestStop(false));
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
        cancelAlarm();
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
        runStopped(turn);
        Watchers watchers = cell.extras().watchers();
        switch (ending) {
            case STOP -> {
                return die(watchers);
            }
            case RESTART -> {
                sinceNanos = clock().nanoTime();
                if (delayNanos > 0) {
                    alarm = clock().schedule(delayNanos, cell::nudge);
                }
            }
            case PASSIVATE, QUIT -> {
                delayNanos = 0;
                boolean unstashed = cell.extras().hasUnstashed();
                if (ending == Ending.QUIT
                        ? !unstashed && cell.tryRetire(position)
                        : watchers.endUnseen(() -> cell.tryRetire(position))) {
                    return die(watchers);
                } else if (ending == Ending.QUIT) {
                    watchers.takeUnless(cell::isClosed).forEach(watcher -> watcher.stopped(trouble));
                }
            }
        }
        phase = Phase.BETWEEN;
        return Step.AGAIN;
    }

    private void runStopped(Turn turn) {
        Actor<T> instance = cell.instance;
        if (instance == null) {
            return;
        }
        var hook = new Signal(cell, crash == null ? null : crash.trace());
        turn.beginHook(hook);
        try {
            instance.stopped(new ActorContext<>(cell));
        } catch (Throwable e) {
            turn.holdOutputs(null);
            cell.family.stage.crashed(cell, e, hook.trace(cell.post()));
        } finally {
            turn.end();
        }
        cell.family.stage.kind(cell.factory).forget(instance);
        lastInstance = instance;
        lastClass = instance.getClass();
        cell.instance = null;
        cell.behavior = null;
    }

    private Step startAgain(Envelope position, Turn turn) {
        if (cell.isClosed() && cell.backlog() == 0 && !cell.extras().hasUnstashed()) {
            end(Ending.STOP, position);
            return Step.AGAIN;
        }
        if (delayNanos > 0
                && clock().nanoTime() - sinceNanos < delayNanos
                && !cell.post().isClosing()) {
            return Step.SUSPEND;
        }
        cancelAlarm();
        while (cell.extras().nextOrder() != null) {
            // They were meant for the old instance.
        }
        Family children = cell.children();
        if (children != null) {
            children.reopen();
        }
        if (ending == Ending.RESTART) {
            if (history == null) {
                history = new FailureHistory();
            }
            history.restarted();
            cell.family.stage.restarted(cell);
        }
        Trace trace = crash == null ? null : crash.trace();
        forgetCrash();
        phase = Phase.RUNNING;
        start(cell, trace, turn);
        if (cell.instance != null) {
            lastInstance = null;
        }
        return Step.AGAIN;
    }

    /** The name is free before a watcher hears, and the parent hears of an escalation before it sees the child gone. */
    private Step die(Watchers watchers) {
        phase = Phase.DEAD;
        lastInstance = null;
        Turn.current().countRest();
        cell.leave();
        if (escalating && crash != null && cell.family.owner != null) {
            cell.family.owner.order(new Order.Escalate(crash.cause(), crash.trace()));
        }
        watchers.takeAll().forEach(watcher -> watcher.stopped(trouble));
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

    private void setIdleAlarm(long nanos) {
        cancelAlarm();
        alarm = clock().schedule(nanos, () -> cell.order(new Order.PassivateIfDue()));
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel();
            alarm = null;
        }
    }

    private Clock clock() {
        return cell.post().scheduler().clock();
    }
}
