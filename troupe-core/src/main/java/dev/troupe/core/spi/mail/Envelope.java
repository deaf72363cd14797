package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.annotation.Internal;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.trace.Trace;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way. It is also the mailbox's list node, and, when it finds the mailbox idle, the task that the
 * scheduler runs, so a plain tell allocates one object of 32 bytes.
 *
 * <p>An envelope has one owner at a time, who either hands it on or settles it: by a turn, or by {@link #discard}. That
 * is G3. It enters at most one receiver; to send it further, {@link #copies copy} it.
 */
public class Envelope extends Task {
    private static final VarHandle NEXT = Handles.field(Envelope.class, "next", Envelope.class);
    private static final int SPINS_BEFORE_PARKING = 200;
    private static final long LINK_PARK_NANOS = 20_000;

    // Written by the owner. The mailbox's compare-and-set publishes them.
    @Internal
    public @Nullable LocalActor<?> receiver;

    @Internal
    public int sequence;

    private @Nullable Object message;
    private @Nullable Object trace; // a Trace or a Stamp; null starts a trace that nobody has needed yet

    @Internal
    public volatile @Nullable Envelope next;

    /** Stands in for the trace from the moment that the envelope is queued until its turn, if its wait is sampled. */
    @Internal
    public record Stamp(@Nullable Trace trace, long queuedNanos, int weight) {}

    /** A message that a sibling module has wrapped in its own. Dead letters and observers show the inner one. */
    public interface Wrapped {
        /** Returns the user's message. */
        Object payload();
    }

    /** Creates an envelope that carries no ask. For a user's message, see {@link #of}. */
    public Envelope(@Nullable Object message, @Nullable Trace trace) {
        this.message = message;
        this.trace = trace;
    }

    /** Wraps a message, and passes on the asks whose {@code Reply} it carries (G4). */
    public static Envelope of(Object message, @Nullable Trace trace, @Nullable LocalActor<?> sender) {
        List<Ask<?>> asks = Replies.in(message, null);
        if (asks.isEmpty()) {
            return new Envelope(message, trace);
        }
        var askHolder = new AskHolder(message, trace);
        askHolder.takeOver(asks, sender);
        return askHolder;
    }

    /** Returns false for a signal to the actor, and for a {@link DeferredEnvelope} that has yet to arrive. */
    public final boolean hasMessage() {
        return message != null;
    }

    /** Returns the message. */
    public final Object message() {
        return Objects.requireNonNull(message);
    }

    /** Returns the user's message, even if it is {@link Wrapped}. */
    public final Object payload() {
        return message instanceof Wrapped wrapped ? wrapped.payload() : message();
    }

    /** Replaces the message, for example by a {@link Wrapped} one. */
    public final void setMessage(Object message) {
        this.message = message;
    }

    /** Returns the trace, which starts here if there was none. */
    public final Trace trace(MailContext mailContext) {
        Trace known = traceIfAny();
        if (known == null) {
            known = mailContext.newTrace();
            setTrace(known);
        }
        return known;
    }

    /** Returns the trace, if it has been made. */
    public final @Nullable Trace traceIfAny() {
        return trace instanceof Stamp stamp ? stamp.trace() : (Trace) trace;
    }

    /** Replaces the trace. */
    public final void setTrace(Trace trace) {
        this.trace = this.trace instanceof Stamp stamp ? new Stamp(trace, stamp.queuedNanos(), stamp.weight()) : trace;
    }

    /** Notes when this was queued. It borrows the trace's field, since one more would make every envelope larger. */
    @Internal
    public final void stamp(long nowNanos, int weight) {
        trace = new Stamp(traceIfAny(), nowNanos, weight);
    }

    @Internal
    public final boolean isStamped() {
        return trace instanceof Stamp;
    }

    @Internal
    public final Stamp removeStamp() {
        var stamp = (Stamp) Objects.requireNonNull(trace);
        trace = stamp.trace();
        return stamp;
    }

    /** Returns the actor that this was given to. */
    public final LocalActor<?> receiver() {
        return Objects.requireNonNull(receiver);
    }

    /**
     * Returns the message for a handler that is about to see it, or null if it is no longer wanted and has been
     * settled. It runs in the receiver's turn, and what it throws is the receiver's crash.
     */
    public @Nullable Object open() {
        return message;
    }

    /** Returns envelopes that together replace this one, in one trace, each holding its asks. */
    public List<Envelope> copies(int count, MailContext mailContext) {
        var copies = new Envelope[count];
        for (int i = 0; i < count; i++) {
            copies[i] = new Envelope(message, trace(mailContext));
        }
        return List.of(copies);
    }

    /** Settles this as a dead letter, and fails the asks that it holds. */
    public void discard(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (message != null) {
            MailContext mailContext = target.mailContext();
            mailContext.deadLetterOffice().record(payload(), target, reason, trace(mailContext), cause);
        }
    }

    @Override
    @Internal
    public final void run(TaskRunner runner) {
        receiver().run(this, runner);
    }

    @Override
    @Internal
    public final void resume(TaskRunner runner) {
        receiver().resume(this, runner);
    }

    @Override
    @Internal
    public final BlockingProfile blockingProfile() {
        return receiver().blockingProfile();
    }

    /** Returns how many envelopes came after an earlier one in the same mailbox, up to and including this one. */
    @Internal
    public final int distanceFrom(Envelope earlier) {
        return sequence - earlier.sequence;
    }

    /** Partner: {@link #nextAcquire}. */
    @Internal
    public final void linkRelease(Envelope successor) {
        NEXT.setRelease(this, successor);
    }

    /** Returns the envelope behind this one, if it has been linked. Partner: {@link #linkRelease}. */
    @Internal
    public final @Nullable Envelope nextAcquire() {
        return (Envelope) NEXT.getAcquire(this);
    }

    /** Returns the successor, which a sender has queued and is an instruction away from linking. */
    @Internal
    public final Envelope awaitNext() {
        for (int spins = 0; ; spins++) {
            Envelope successor = nextAcquire();
            if (successor != null) {
                return successor;
            }
            backOff(spins);
        }
    }

    /** Waits a moment for a thread that is between two instructions, and may have lost its core there. */
    @Internal
    public static void backOff(int spins) {
        if (spins < SPINS_BEFORE_PARKING) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(LINK_PARK_NANOS);
        }
    }

    /** Drops the link, so that a kept envelope does not keep all later ones. */
    @Internal
    public final void unlink() {
        NEXT.set(this, (Envelope) null); // no other thread looks at it again
    }
}
