package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.mailbox.MailboxCursor;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.schedule.Headroom;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One actor's instance and its turns, on top of its mailbox and its place in the tree. Whatever an idle actor does not
 * need is in {@link Extras}, and whatever is not an ordinary turn is in {@link Lifecycle}.
 *
 * @param <T> the messages
 */
public final class Cell<T> extends TreeNode<T> {
    // I1: at most one thread is in a turn: the one whose activation owns the mailbox (G1).
    // I2: an actor with mail or a raised signal is queued, running or suspended, or is about to be queued by the
    //     sender. A raiser sets its bit and then looks for an idle mailbox; the owner rests and then looks for bits.
    // I3: the owner reads `signals` before every turn, so control goes ahead of mail (G8).
    // I4: a suspended actor keeps its mailbox but has no activation. Whoever clears SUSPENDED makes one.
    // I5: if the runtime fails in an activation, it notes the last envelope taken, and resume() goes on from there
    //     (G11). Nothing between taking an envelope and its turn, or after giving up the mailbox, fails for lack of
    // memory.
    private static final VarHandle SIGNALS = Handles.field(Cell.class, "signals", int.class);
    private static final VarHandle EXTRAS = Handles.field(Cell.class, "extras", Extras.class);
    private static final int START = 1;
    private static final int STOP = 2;
    private static final int ATTEND = 4; // something in the extras needs the owner
    private static final int SUSPENDED = 8;
    private static final int TURNS_BEFORE_A_STRIDE = 4;
    private static final int TURNS_PER_STRIDE = 512;
    private static final int STEPS_OF_A_RESTART = 4;
    private static final int TURNS_THAT_MAKE_A_STREAM = 16;

    final Supplier<? extends Actor<T>> factory;

    // Turn owner only.
    @Nullable
    Actor<T> instance;

    @Nullable
    Actor<T> behavior;

    private volatile int signals = START;
    private volatile @Nullable Extras<T> extras;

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
            carryOn(signal.position(), 0, context, runner);
        } else if (signals != 0) {
            putAside(first);
            carryOn(first, 0, context, runner);
        } else {
            try {
                handle(first, context);
                if (signals == 0 && first.nextAcquire() == null && rest(first, context, runner)) {
                    return;
                }
            } catch (Throwable e) {
                runner.failedAt(first);
                throw e;
            }
            carryOn(first, 1, context, runner);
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
        raise(ATTEND);
    }

    @Override
    protected void resume(Envelope position, TaskRunner runner) {
        closeOpenCursor();
        var _ = (int) SIGNALS.getAndBitwiseOr(this, ATTEND);
        carryOn(position, 0, ThreadContext.of(runner, mailContext()), runner);
    }

    /** Takes turns from behind a position until the actor is idle, suspended or stopped, or has used up its time. */
    private void carryOn(Envelope start, int turnsTaken, ThreadContext context, TaskRunner runner) {
        Envelope position = start;
        int turns = turnsTaken;
        try {
            for (int streak = turns; turns == 0 || !runner.isSpent(turns); turns++, streak++) {
                if (signals != 0) {
                    if (!attend(position, context, runner)) {
                        return;
                    }
                    continue;
                }
                Envelope successor = position.nextAcquire();
                if (successor == null) {
                    if (streak >= TURNS_THAT_MAKE_A_STREAM && !hasWaitingSenders() && runner.linger()) {
                        streak = 0;
                        continue;
                    } else if (rest(position, context, runner)) {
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
                if (streak >= TURNS_BEFORE_A_STRIDE && position.nextAcquire() != null) {
                    Envelope from = position;
                    position = stride(position, turns, context, runner);
                    turns += position.distanceFrom(from);
                    streak += position.distanceFrom(from);
                }
            }
            if (signals != 0 || position.nextAcquire() != null || !rest(position, context, runner)) {
                wakeSenders();
                runner.requeue(new Signal.Bookmark(position));
            }
        } catch (Throwable e) {
            runner.failedAt(position);
            throw e;
        }
    }

    /** Takes turns without touching this object, until the backlog ends or anything changes. Returns the position. */
    private Envelope stride(Envelope start, int turnsTaken, ThreadContext context, TaskRunner runner) {
        MailboxCursor cursor = openCursor();
        MailContext mailContext = mailContext();
        Actor<T> receiver = behavior;
        Extras<T> more = extras;
        Envelope position = start;
        int limit = signals == 0 ? TURNS_PER_STRIDE : 0;
        try {
            for (int turns = 0; turns < limit && !cursor.isStale() && !runner.isSpent(turnsTaken + turns); turns++) {
                Envelope successor = position.nextAcquire();
                if (successor == null) {
                    break;
                }
                cursor.take(position, successor);
                position = successor;
                runner.flush();
                if (receive(successor, receiver, more, mailContext, context)) {
                    settle(successor, cursor.isStale() ? extras : more, context);
                }
            }
        } catch (Throwable e) {
            runner.failedAt(position);
            throw e;
        }
        closeCursor(cursor);
        return position;
    }

    /** A stride through the messages that go ahead of the mailbox. */
    private void strideUnstashed(Extras<T> more, ThreadContext context, TaskRunner runner) {
        MailboxCursor cursor = openCursor();
        MailContext mailContext = mailContext();
        Actor<T> receiver = behavior;
        int limit = signals == 0 ? TURNS_PER_STRIDE : 0;
        context.forgetType();
        for (int turns = 0; more.hasUnstashed(); turns++) {
            if (turns == limit || cursor.isStale() || (turns > 0 && runner.isSpent(turns))) {
                raise(ATTEND);
                break;
            }
            runner.flush();
            Envelope envelope = Objects.requireNonNull(more.nextUnstashed());
            if (receive(envelope, receiver, more, mailContext, context)) {
                settle(envelope, more, context);
            }
        }
        closeCursor(cursor);
    }

    private boolean rest(Envelope position, ThreadContext context, TaskRunner runner) {
        context.countRest();
        runner.aboutToEnd(this);
        if (!tryRest(position)) {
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
        context.forgetType(); // a stride always follows a turn that came through here
        if (receive(envelope, behavior, extras, mailContext(), context)) {
            settle(envelope, extras, context);
        }
    }

    /** Runs one turn. Returns true if a handler got the message and returned; otherwise the envelope is settled. */
    @SuppressWarnings("unchecked") // Pid<T> admits only a T
    private boolean receive(
            Envelope envelope,
            @Nullable Actor<T> receiver,
            @Nullable Extras<T> more,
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
            observer = mailContext.observer();
            if (observer != null) {
                observer.turnStarting(envelope, context);
            }
            Objects.requireNonNull(receiver).receive(new ActorContext<>(this, more), message);
        } catch (Throwable crash) {
            crashedOn(envelope, crash, observer, context);
            return false;
        }
        if (observer != null) {
            observer.turnEnded(envelope, context, null);
        }
        context.end();
        return true;
    }

    private void settle(Envelope envelope, @Nullable Extras<T> more, ThreadContext context) {
        if (more == null || more.afterTurn(envelope)) {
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
    private boolean attend(Envelope position, ThreadContext context, TaskRunner runner) {
        int raised = (int) SIGNALS.getAndSet(this, 0);
        try {
            return attendTo(raised, position, context, runner);
        } catch (Throwable e) {
            var _ = (int) SIGNALS.getAndBitwiseOr(this, raised & STOP); // for resume
            throw e;
        }
    }

    private boolean attendTo(int raised, Envelope position, ThreadContext context, TaskRunner runner) {
        runner.flush();
        if ((raised & START) != 0) {
            Hooks.start(this, position.traceIfAny(), context);
            if (raised == START) {
                return true;
            }
        }
        Extras<T> more = extras();
        Lifecycle.Step step = more.lifecycle.advance((raised & STOP) != 0, position, context);
        for (int steps = 1; step == Lifecycle.Step.AGAIN && steps < STEPS_OF_A_RESTART; steps++) {
            if (signals != 0 || runner.isSpent(steps)) {
                break;
            }
            runner.flush();
            step = more.lifecycle.advance(false, position, context);
        }
        switch (step) {
            case RUN -> {
                if (more.hasUnstashed()) {
                    strideUnstashed(more, context, runner);
                }
            }
            case AGAIN -> raise(ATTEND);
            case SUSPEND -> {
                wakeSenders();
                more.bookmark = new Signal.Bookmark(position);
                context.countRest();
                return !SIGNALS.compareAndSet(this, 0, SUSPENDED);
            }
            case DONE -> {
                return false;
            }
        }
        return true;
    }

    // ---- Control, from any thread

    private void raise(int signal) {
        int before;
        do {
            before = signals;
            if ((before & SUSPENDED) != 0) {
                Headroom.check(); // nobody else would resume it
            }
        } while (!SIGNALS.compareAndSet(this, before, (before | signal) & ~SUSPENDED));
        if ((before & SUSPENDED) != 0) {
            activate(Objects.requireNonNull(extras().bookmark), ThreadContext.current());
        } else {
            breakStride();
            wake(null);
        }
    }

    /** Makes the first instance, in the spawner's trace. */
    void begin(@Nullable Trace trace) {
        wake(trace);
    }

    /** Has the owner look at the lifecycle and the stash before its next message. */
    void nudge() {
        raise(ATTEND);
    }

    @Override
    public boolean isSuspended() {
        return (signals & SUSPENDED) != 0;
    }

    void order(ControlRequest order) {
        extras().orders().add(order);
        nudge();
    }

    @Override
    public void passivate() {
        order(new ControlRequest.Passivate());
    }

    @Override
    public void requestStop(boolean afterMail) {
        close();
        raise(afterMail ? ATTEND : STOP);
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        requestStop(afterMail);
        watch(watcher);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        Watchers watchers = extras().watchers();
        if (!watchers.add(watcher)) {
            watcher.stopped(trouble());
        }
        return () -> watchers.remove(watcher);
    }

    // ---- For the turn owner

    @Override
    public void pushFront(List<Envelope> envelopes) {
        envelopes.forEach(extras()::forget);
        extras().stash().putInFront(envelopes);
        nudge();
    }

    @SuppressWarnings("unchecked") // the field's own type
    Extras<T> extras() {
        Extras<T> known = extras;
        if (known != null) {
            return known;
        }
        var made = new Extras<>(this);
        known = (Extras<T>) EXTRAS.compareAndExchange(this, (Extras<T>) null, made);
        breakStride();
        return known == null ? made : known;
    }

    @Nullable
    Extras<T> extrasIfAny() {
        return extras;
    }

    Lifecycle<T> lifecycle() {
        return extras().lifecycle;
    }

    // ---- What it is

    @Override
    public @Nullable Family children() {
        Extras<T> more = extras;
        return more == null ? null : more.childrenIfAny();
    }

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

    /** One factory may make actors of many classes, so this actor's own last one goes before the factory's. */
    private Class<?> classWithoutInstance() {
        Extras<T> more = extras;
        Class<?> last = more == null ? null : more.lifecycle.lastClass();
        return last != null ? last : family.tree.kind(factory).lastClass(factory);
    }

    @Override
    protected @Nullable Throwable trouble() {
        Extras<T> more = extras;
        return more == null ? null : more.lifecycle.trouble();
    }
}
