package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.mailbox.MailboxCursor;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.ThreadContext;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One actor's instance and its turns, on top of its mailbox, its place in the tree and its signals. Whatever an idle
 * actor does not need is in {@link Extras}, and whatever is not an ordinary turn is in {@link Lifecycle}.
 *
 * @param <T> the messages
 */
public final class Cell<T> extends ControlledActor<T> {
    // I1: at most one thread is in a turn: the one whose activation owns the mailbox (G1).
    // I2: an actor with mail or a raised signal is queued, running or suspended, or is about to be queued by the
    //     sender. A raiser sets its bit and then looks for an idle mailbox; the owner goes idle and then looks
    //     for bits.
    // I3: the owner reads `signals` before every turn, so control goes ahead of mail (G8).
    // I4: a suspended actor keeps its mailbox but has no activation. Whoever clears SUSPENDED makes one.
    // I5: if the runtime fails in an activation, it notes the last envelope taken, and resume() goes on from there
    //     (G11). Nothing between taking an envelope and its turn, or after giving up the mailbox, fails for
    //     lack of memory.
    private static final int TURNS_BEFORE_A_BATCH = 4;
    private static final int TURNS_PER_BATCH = 512;
    private static final int STEPS_OF_A_RESTART = 4;
    private static final int TURNS_THAT_MAKE_A_STREAM = 16;

    final Supplier<? extends Actor<T>> factory;

    // Turn owner only.
    @Nullable
    Actor<T> instance;

    @Nullable
    Actor<T> behavior;

    Cell(
            Family family,
            @Nullable String name,
            long ordinal,
            Supplier<? extends Actor<T>> factory,
            ActorSettings settings) {
        super(family, name, ordinal, settings);
        this.factory = factory;
    }

    // ---- Turns

    @Override
    protected void run(Envelope first, TaskRunner runner) {
        ThreadContext context = ThreadContext.of(runner, mailContext());
        if (first instanceof Signal signal) {
            if (signal instanceof Signal.End) {
                raise(STOP);
            }
            runTurns(signal.position(), 0, context, runner);
        } else if (signals != 0) {
            link(first);
            putAside(first);
            runTurns(first, 0, context, runner);
        } else {
            try {
                handle(first, context);
            } catch (Throwable e) {
                link(first);
                runner.failedAt(first);
                throw e;
            }
            if (signals != 0 || !hasOnlyLoose() || !goIdle(null, context, runner)) {
                link(first);
                runTurns(first, 1, context, runner);
            }
        }
    }

    /** Keeps the message that woke the actor until the signals that go ahead of it have been handled. */
    private void putAside(Envelope first) {
        while (true) {
            try {
                extras().stash().putBehindUnstashed(first);
                break;
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
        raise(CONTROL);
    }

    @Override
    protected void resume(Envelope position, TaskRunner runner) {
        closeOpenCursor();
        runTurns(position, 0, ThreadContext.of(runner, mailContext()), runner);
    }

    /** Takes turns from behind a position until the actor is idle, suspended or stopped, or has used up its time. */
    private void runTurns(Envelope start, int turnsTaken, ThreadContext context, TaskRunner runner) {
        Envelope position = start;
        int turns = turnsTaken;
        try {
            for (int streak = turns; turns == 0 || !runner.shouldEnd(turns); turns++, streak++) {
                if (signals != 0) {
                    if (!processSignals(position, context, runner)) {
                        return;
                    }
                    streak = 0; // the next signal would end a batch before it has paid
                    continue;
                }
                Envelope successor = position.nextAcquire();
                if (successor == null) {
                    if (streak >= TURNS_THAT_MAKE_A_STREAM && !hasWaitingSenders() && runner.awaitMoreMail()) {
                        streak = 0;
                        continue;
                    } else if (goIdle(position, context, runner)) {
                        return;
                    }
                    successor = position.awaitNext();
                }
                take(position, successor);
                position = successor;
                if (turns == 0) {
                    wakeSenders();
                }
                runner.flush();
                handle(successor, context);
                if (streak >= TURNS_BEFORE_A_BATCH && position.nextAcquire() != null) {
                    Envelope from = position;
                    position = runBatch(position, turns, context, runner);
                    turns += position.distanceFrom(from);
                    streak += position.distanceFrom(from);
                }
            }
            if (signals != 0 || position.nextAcquire() != null || !goIdle(position, context, runner)) {
                wakeSenders();
                runner.requeue(new Signal.Bookmark(position));
            }
        } catch (Throwable e) {
            runner.failedAt(position);
            throw e;
        }
    }

    /** Takes turns without touching this object, until the backlog ends or anything changes. Returns the position. */
    private Envelope runBatch(Envelope start, int turnsTaken, ThreadContext context, TaskRunner runner) {
        MailboxCursor cursor = openCursor();
        MailContext mailContext = mailContext();
        cursor.setReceiver(behavior);
        Extras<T> known = extras;
        Envelope position = start;
        int limit = signals == 0 ? TURNS_PER_BATCH : 0;
        try {
            for (int turns = 0; turns < limit && !cursor.isStale() && !runner.shouldEnd(turnsTaken + turns); turns++) {
                Envelope successor = position.nextAcquire();
                if (successor == null) {
                    break;
                }
                cursor.take(position, successor);
                position = successor;
                runner.flush();
                if (receive(successor, cursor, known, mailContext, context)) {
                    completeTurn(successor, cursor.isStale() ? extras : known, context);
                }
            }
        } catch (Throwable e) {
            runner.failedAt(position);
            throw e;
        }
        closeCursor(cursor);
        return position;
    }

    /** Runs a batch of the unstashed messages, which go ahead of the mailbox. */
    private void runUnstashed(Extras<T> known, ThreadContext context, TaskRunner runner) {
        MailboxCursor cursor = openCursor();
        MailContext mailContext = mailContext();
        cursor.setReceiver(behavior);
        int limit = signals == 0 ? TURNS_PER_BATCH : 0;
        context.forgetType();
        for (int turns = 0; known.hasUnstashed(); turns++) {
            if (turns == limit || cursor.isStale() || (turns > 0 && runner.shouldEnd(turns))) {
                raise(CONTROL);
                break;
            }
            runner.flush();
            Envelope envelope = Objects.requireNonNull(known.nextUnstashed());
            if (receive(envelope, cursor, known, mailContext, context)) {
                completeTurn(envelope, known, context);
            }
        }
        closeCursor(cursor);
    }

    /** The position is null after a loose envelope. */
    private boolean goIdle(@Nullable Envelope position, ThreadContext context, TaskRunner runner) {
        context.countIdle();
        runner.aboutToEnd(this);
        if (!(position == null ? tryGoIdleAfterLoose() : tryGoIdle(position))) {
            runner.flush();
            return false;
        }
        wakeSenders();
        if (signals != 0) {
            wake(null);
        }
        return true;
    }

    private void handle(Envelope envelope, ThreadContext context) {
        context.forgetType(); // a batch needs no reset, since it always follows such a turn
        if (receive(envelope, null, extras, mailContext(), context)) {
            completeTurn(envelope, extras, context);
        }
    }

    /** Runs one turn. Returns true if a handler got the message and returned; otherwise the envelope is settled. */
    @SuppressWarnings("unchecked") // Pid<T> admits only a T
    private boolean receive(
            Envelope envelope,
            @Nullable MailboxCursor batch,
            @Nullable Extras<T> known,
            MailContext mailContext,
            ThreadContext context) {
        Observer observer = null;
        context.begin(envelope);
        try {
            T message = (T) envelope.open();
            if (message == null) {
                context.end();
                if (envelope instanceof Signal.End) {
                    raise(STOP);
                }
                return false;
            }
            MemoryReserve.reclaim();
            observer = mailContext.observer();
            if (observer != null) {
                observer.turnStarting(envelope, context);
            }
            Objects.requireNonNull(batch == null ? behavior : (Actor<T>) batch.receiver())
                    .receive(new ActorContext<>(this, known), message);
        } catch (Throwable crash) {
            if (batch != null) {
                batch.setReceiver(null); // the crash ends the batch
            }
            crashedOn(envelope, crash, observer, context);
            return false;
        }
        if (observer != null) {
            observer.turnEnded(envelope, context, null);
        }
        context.end();
        return true;
    }

    private void completeTurn(Envelope envelope, @Nullable Extras<T> known, ThreadContext context) {
        if (known == null || known.afterTurn(envelope)) {
            context.countHandled();
            if (envelope instanceof AskHolder askHolder && askHolder.holdsAny()) {
                askHolder.keepIn(extras().heldAsks());
            }
        }
    }

    private void crashedOn(Envelope envelope, Throwable crash, @Nullable Observer observer, ThreadContext context) {
        if (observer != null) {
            observer.turnEnded(envelope, context, crash);
        }
        context.holdOutputs(null);
        context.end();
        Hooks.crashed(this, envelope, crash, false);
    }

    /** Does a few steps of whatever the signals ask for. Returns false if this activation is over. */
    private boolean processSignals(Envelope position, ThreadContext context, TaskRunner runner) {
        int raised = (int) SIGNALS.getAndSet(this, 0);
        try {
            return processRaised(raised, position, context, runner);
        } catch (Throwable e) {
            var _ = (int) SIGNALS.getAndBitwiseOr(this, (raised & STOP) | CONTROL); // for resume
            throw e;
        }
    }

    private boolean processRaised(int raised, Envelope position, ThreadContext context, TaskRunner runner) {
        runner.flush();
        if ((raised & START) != 0) {
            Hooks.start(this, position.traceIfAny(), context);
            if (raised == START) {
                return true;
            }
        }
        Extras<T> known = extras();
        Lifecycle.Step step = known.lifecycle.advance((raised & STOP) != 0, position, context);
        for (int steps = 1; step == Lifecycle.Step.AGAIN && steps < STEPS_OF_A_RESTART; steps++) {
            if (signals != 0 || runner.shouldEnd(steps)) {
                break;
            }
            runner.flush();
            step = known.lifecycle.advance(false, position, context);
        }
        switch (step) {
            case RUN -> {
                if (known.hasUnstashed()) {
                    runUnstashed(known, context, runner);
                }
            }
            case AGAIN -> raise(CONTROL);
            case SUSPEND -> {
                wakeSenders();
                known.bookmark = new Signal.Bookmark(position);
                context.countIdle();
                return !SIGNALS.compareAndSet(this, 0, SUSPENDED);
            }
            case DONE -> {
                return false;
            }
        }
        return true;
    }

    // ---- What it is

    @Override
    public Class<?> actorType() {
        Actor<T> current = instance;
        return (current != null ? current : factory).getClass();
    }

    @Override
    public Object typeKey() {
        LocalEntities<?> table = family.table;
        if (table != null) {
            return table.type;
        }
        Actor<T> current = instance;
        return current != null ? current.getClass() : classWithoutInstance();
    }

    /** One factory may make actors of many classes, so prefer the class of this actor's own last instance. */
    private Class<?> classWithoutInstance() {
        Extras<T> known = extras;
        Class<?> last = known == null ? null : known.lifecycle.lastClass();
        return last != null ? last : family.tree.profile(factory).lastClass(factory);
    }
}
