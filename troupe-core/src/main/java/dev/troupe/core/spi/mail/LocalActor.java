package dev.troupe.core.spi.mail;

import dev.troupe.core.annotation.Internal;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.TaskRunner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One live actor of this process. Unlike an entity's address, it ends when the actor stops or is passivated. Any thread
 * may call a method, unless it says otherwise.
 *
 * @param <T> the messages
 */
public abstract class LocalActor<T> extends Target<T> {
    /** What became of an offered envelope. */
    public enum Offer {
        /** It found the mailbox idle, and the caller must activate it. {@link #put} never returns this. */
        FIRST,
        /** It is queued. */
        QUEUED,
        /** There is no room. */
        FULL,
        /** The actor is stopping. */
        CLOSED,
        /** The actor is gone. */
        RETIRED
    }

    /** An actor's instance may implement this to put off its passivation. */
    public interface Busy {
        /** Returns whether work is outstanding that the core does not know of. Runs between turns. */
        boolean isBusy();
    }

    /** The meter's index for the actor's type, once it has looked that up. Turn owner only. */
    @Internal
    public short typeIndex = ThreadContext.NO_TYPE;

    private volatile @Nullable Wait waitingOn; // written by the turn owner

    /** Creates an actor. */
    @Internal
    protected LocalActor() {}

    /** Returns the name, the entity's id, or a generated name. */
    public abstract String name();

    /** Returns the class of the actor's instance, or before there is one, of its factory. */
    public abstract Class<?> actorType();

    /** Returns what its entity table attached to it, if that is of this class. It outlives restarts. */
    public abstract <A> @Nullable A attachment(Class<A> type);

    /** Returns the children, if the actor has ever had any. */
    public abstract @Nullable ActorGroup children();

    /** Returns how many messages may wait. */
    public abstract int capacity();

    /** Returns whether the actor has neither mail nor a turn. */
    public abstract boolean isIdle();

    /** Returns whether the actor waits out a backoff, or for its children to stop. */
    public abstract boolean isSuspended();

    /** Returns whether the actor is gone. */
    public abstract boolean isRetired();

    /** Returns what the actor is waiting for, if the runtime knows of it. */
    public final @Nullable Wait waitingOn() {
        return waitingOn;
    }

    /**
     * Queues an envelope, waiting for room as {@link #deliver} does. Unless it returns QUEUED, the caller still owns
     * the envelope, and may try an entity's next incarnation or call {@link #refuse}.
     */
    public abstract Offer put(Envelope envelope, long maxWaitNanos, ThreadContext context);

    /** Makes a dead letter of an envelope that {@link #put} did not queue, and returns false. */
    public abstract boolean refuse(Envelope envelope, Offer offer);

    /** Makes this the receiver of an envelope that travels inside another, so that its asker's wait leads here (G6). */
    public final void adopt(Envelope envelope) {
        envelope.receiver = this;
    }

    /** Puts envelopes that this actor has had before ahead of its other mail, in this order. Only in its own turn. */
    public abstract void pushFront(List<Envelope> envelopes);

    /** Passivates this entity now, unless it has mail or is {@link Busy}. */
    public abstract void passivate();

    /** Refuses new mail, and stops the actor ahead of its queued mail or after it. */
    public abstract void requestStop(boolean afterMail);

    /** Publishes or withdraws the actor's edge in the wait graph. Turn owner only. */
    @Internal
    public final void waitOn(@Nullable Wait wait) {
        waitingOn = wait;
    }

    /** Runs an activation that starts from this envelope, and owns the mailbox meanwhile. */
    @Internal
    protected abstract void run(Envelope first, TaskRunner runner);

    /** Goes on with an activation in which the runtime failed. The position is the last envelope that it took. */
    @Internal
    protected abstract void resume(Envelope position, TaskRunner runner);

    /** Starts the activation that owns the mailbox. If it throws, it has not. */
    @Internal
    protected abstract void activate(Envelope first, ThreadContext context);

    /** Returns what the scheduler has learned of such actors. */
    @Internal
    protected abstract BlockingProfile blockingProfile();

    /** Returns the crash from which the actor has yet to restart, if any. */
    @Internal
    protected abstract @Nullable Throwable pendingCrash();
}
