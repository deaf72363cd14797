package dev.troupe.core.spi.mail;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request, its {@link Reply} and its outcome, in one object. Subclasses decide who learns the outcome.
 *
 * @param <R> the answer
 */
public abstract class Ask<R extends @Nullable Object> extends AskHolder implements Reply<R> {
    // I1: `state` goes from QUEUED to SEEN to an outcome, or straight to an outcome, and then never changes.
    // I2: a handler gets the request only after markSeen() returned true, and "did not run" is reported only by
    //     winning the step from QUEUED. So mayHaveRun() is truthful (G4).
    // I3: an ask that has not ended has at least one holder.
    private static final VarHandle STATE = Handles.field(Ask.class, "state", Object.class);
    private static final VarHandle HOLDERS = Handles.field(Ask.class, "holders", Set.class);
    private static final Object SEEN = new Object();
    private static final Object NULL_ANSWER = new Object();

    private volatile @Nullable Object state; // null is QUEUED
    private volatile @Nullable Outputs diversion;
    private volatile @Nullable Set<AskHolder> holders; // null: this envelope alone; its contents are guarded by itself

    // Set before the request is sent.
    private @Nullable Clock clock; // null if there is no timeout
    private long dueNanos;

    /**
     * How an ask failed. The exception is made on the asker's thread, for its stack trace.
     *
     * @param reason why
     * @param mayHaveRun whether a handler may have seen the request
     * @param text what happened, to which actor
     * @param cause what the handler threw or passed to fail
     */
    public record Failed(
            AskException.Reason reason,
            boolean mayHaveRun,
            String text,
            @Nullable Throwable cause) {
        /** Returns the exception for the asker. */
        public AskException exception() {
            return new AskException(
                    reason, mayHaveRun, reason + ": " + text + (mayHaveRun ? "" : " (the request did not run)"), cause);
        }
    }

    /** Creates an ask that has no message yet; see {@link #setRequest}. */
    protected Ask(@Nullable Trace trace) {
        super(null, trace);
    }

    /** Sets the message that was built around this ask, and takes over any other ask that it carries. */
    public final void setRequest(Object message, @Nullable LocalActor<?> sender) {
        setMessage(Objects.requireNonNull(message, "The request function returned null"));
        List<Ask<?>> others = Replies.in(message, this);
        if (!others.isEmpty()) {
            takeOver(others, sender);
        }
    }

    /**
     * Sets what {@link #timeLeft} counts down from. It does not end the ask. Call it before the request is sent.
     *
     * @param timeouts the scheduler's clock for timeouts
     * @return the time now, by that clock
     */
    public final long setTimeout(Clock timeouts, long timeoutNanos) {
        long now = timeouts.nanoTime();
        clock = timeoutNanos == Target.FOREVER ? null : timeouts;
        dueNanos = now + timeoutNanos; // it may wrap around, since only differences are used
        return now;
    }

    /** Returns {@link #timeLeft} in nanoseconds, or {@link Target#FOREVER} if there is no timeout. */
    public final long nanosLeft() {
        if (isDone()) {
            return 0;
        }
        return clock == null ? Target.FOREVER : Math.max(0, dueNanos - clock.nanoTime());
    }

    @Override
    public final Duration timeLeft() {
        return Duration.ofNanos(nanosLeft());
    }

    /** Runs once, on the thread that ended the ask. It must not block or run user code. */
    protected abstract void ended();

    @Override
    public final void send(R value) {
        ThreadContext context = ThreadContext.current();
        context.answering(value);
        Outputs outputs = outputs(context);
        if (outputs == null) {
            answer(value);
        } else {
            outputs.holdAnswer(this, value);
        }
    }

    @Override
    public final void fail(Throwable cause) {
        Objects.requireNonNull(cause, "The cause is null");
        Outputs outputs = outputs(ThreadContext.current());
        if (outputs == null) {
            refuse(cause);
        } else {
            outputs.holdRefusal(this, cause);
        }
    }

    private @Nullable Outputs outputs(ThreadContext context) {
        Outputs held = context.outputs;
        return held != null ? held : diversion;
    }

    /** Redirects later answers to these outputs, even after the ask has ended. A turn's own held outputs go first. */
    public final void divert(Outputs taker) {
        diversion = taker;
    }

    /** Returns what {@link #divert} was given. */
    public final @Nullable Outputs diversion() {
        return diversion;
    }

    @Override
    public final boolean isDone() {
        return isOutcome(state);
    }

    /** Does what {@link #send} does, even in a turn whose outputs are held. */
    public final boolean answer(R value) {
        return end(value == null ? NULL_ANSWER : value);
    }

    /** Does what {@link #fail} does, even in a turn whose outputs are held. */
    public final boolean refuse(Throwable cause) {
        return abort(refusal(cause));
    }

    /** Returns what {@link #fail} would end this with. It runs user code: the cause's {@code toString}. */
    public final Failed refusal(Throwable cause) {
        LocalActor<?> holder = holder();
        String who = holder == null ? "The actor" : holder.path();
        return new Failed(AskException.Reason.FAILED, true, who + " failed the request: " + describe(cause), cause);
    }

    private static String describe(Throwable cause) {
        try {
            return cause.toString();
        } catch (RuntimeException unprintable) {
            return cause.getClass().getName();
        }
    }

    /** Ends the ask with a given failure, for a caller that knows {@code mayHaveRun}, as from another node. */
    public final boolean abort(Failed failure) {
        boolean first = end(failure);
        Outputs taker = diversion;
        if (taker != null) {
            taker.aborted(failure);
        }
        return first;
    }

    /** Ends the ask without an answer. Returns false if it had ended already. */
    public final boolean abort(AskException.Reason reason, String text, @Nullable Throwable cause) {
        if (STATE.compareAndSet(this, null, new Failed(reason, false, text, cause))) {
            finish();
            return true;
        }
        return abort(new Failed(reason, true, text, cause));
    }

    private boolean end(Object outcome) {
        for (Object before = state; !isOutcome(before); before = state) {
            if (STATE.compareAndSet(this, before, outcome)) {
                finish();
                return true;
            }
        }
        return false;
    }

    private void finish() {
        leaveHolders();
        ended();
    }

    /** Removes this ask from the actors that track it, unless its reply is still wanted. */
    public final void leaveHolders() {
        Set<AskHolder> current = holders;
        if (current == null) {
            leaveIfEmpty();
        } else {
            List<AskHolder> last;
            synchronized (current) {
                last = new ArrayList<>(current);
            }
            last.forEach(AskHolder::leaveIfEmpty);
        }
    }

    @SuppressWarnings("ReferenceEquality") // a marker
    private static boolean isOutcome(@Nullable Object state) {
        return state != null && state != SEEN;
    }

    /** Returns how the ask failed, or null if it has not. */
    public final @Nullable Failed failure() {
        return state instanceof Failed failed ? failed : null;
    }

    /** Returns the answer of an ask that has ended, or throws its {@link AskException}. */
    @SuppressWarnings({"unchecked", "NullAway", "ReferenceEquality"}) // only answer(R) stores anything but a Failed
    public final R result() {
        Object outcome = state;
        if (outcome instanceof Failed failed) {
            throw failed.exception();
        }
        return outcome == NULL_ANSWER ? null : (R) outcome;
    }

    /** Notes that a handler may see the request. Returns false if the asker has been told that none ever will. */
    public final boolean markSeen() {
        return STATE.compareAndSet(this, null, SEEN) || !(state instanceof Failed failed) || failed.mayHaveRun();
    }

    @Override
    public final boolean markAllSeen() {
        return markSeen() && super.markAllSeen();
    }

    @Override
    public final boolean holdsAny() {
        return isHeldBy(this) || super.holdsAny();
    }

    @Override
    public final List<Ask<?>> asks() {
        var asks = new ArrayList<Ask<?>>(passed());
        asks.add(this);
        return asks;
    }

    @SuppressWarnings("ReferenceEquality")
    final boolean isHeldBy(AskHolder askHolder) {
        if (isDone() && !isWantedLate()) {
            return false;
        }
        Set<AskHolder> current = holders;
        if (current == null) {
            return askHolder == this;
        }
        synchronized (current) {
            return current.contains(askHolder);
        }
    }

    private boolean isWantedLate() {
        Outputs taker = diversion;
        return taker != null && state instanceof Failed && taker.awaitsReply();
    }

    /** Returns the mailbox of the one actor that holds this ask. Null if there are several, or none in this process. */
    public final @Nullable LocalActor<?> holder() {
        Set<AskHolder> current = holders;
        if (current == null) {
            return receiver;
        }
        synchronized (current) {
            return current.size() == 1 ? current.iterator().next().receiver : null;
        }
    }

    /** Adds a holder, which replaces the sender's. If the sender is no actor, it replaces the first opened one. */
    final void passTo(AskHolder successor, @Nullable LocalActor<?> sender) {
        Set<AskHolder> current = holders();
        AskHolder relieved = null;
        synchronized (current) {
            for (AskHolder holder : current) {
                if (holder.wasOpened() && (sender == null || sender.equals(holder.receiver))) {
                    relieved = holder;
                    break;
                }
            }
            current.add(successor);
            current.remove(relieved);
        }
        if (relieved != null) {
            relieved.leaveIfEmpty();
        }
    }

    /** Puts others in one holder's place. Returns whether that took away the last holder. */
    final boolean replaceHolder(AskHolder holder, List<AskHolder> others) {
        Set<AskHolder> current = holders();
        synchronized (current) {
            if (!current.remove(holder)) {
                return false;
            }
            current.addAll(others);
            return current.isEmpty();
        }
    }

    private Set<AskHolder> holders() {
        if (holders == null) {
            Set<AskHolder> first = LinkedHashSet.newLinkedHashSet(2);
            first.add(this);
            HOLDERS.compareAndSet(this, (Set<AskHolder>) null, first);
        }
        return Objects.requireNonNull(holders);
    }

    /** Fails the ask for its timeout, saying where it was. Returns false if it had ended already. */
    final boolean timeOut(Target<?> target, long timeoutNanos) {
        LocalActor<?> holder = holder();
        Throwable pendingCrash = holder == null ? null : holder.pendingCrash();
        return abort(
                AskException.Reason.TIMEOUT,
                (holder == null ? target : holder).path() + " did not answer within " + timeoutNanos / 1_000_000 + " ms"
                        + (pendingCrash == null
                                ? ""
                                : "; it is restarting after "
                                        + pendingCrash.getClass().getName()),
                pendingCrash);
    }

    @Override
    public String toString() {
        return isDone() ? "Reply[done]" : "Reply[open]";
    }
}
