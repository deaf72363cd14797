package dev.troupe.durable.delivery;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.memory.MemoryAccount;
import dev.troupe.durable.turn.Effects;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entity that an {@link EntityEnvelope} has reached. Only its own turn calls it. */
public interface Recipient extends Effects.Owner {
    /** Loads the entity and lets earlier mail go first. Returns the message for the handler, or null if there is none yet. */
    @Nullable
    Object open(EntityEnvelope envelope);

    /** Returns what this entity shares with the others of its type. */
    DeliveryContext delivery();

    /** Returns the entity's stored mail. */
    Inbox inbox();

    /** Returns the entity's timers. */
    DueTimers timers();

    /** Returns the entity's account in the memory budget. */
    MemoryAccount memory();

    /** Returns whether the entity's shard is going to another node. */
    boolean isHandingOver();

    /** Returns whether the entity is about to stop, because of a handover or a shutdown. */
    boolean isWindingUp();

    /** Returns whether stored work must stay in the store, unless an ask is waiting behind it. */
    boolean isPaused();

    /** Returns whether a load has just failed. Only an ask tries again before the pause is over. */
    boolean isBackingOff();

    /** Returns how long to wait after this many crashes, in nanoseconds. */
    long backoff(int attempt);

    /** Puts envelopes ahead of the mailbox, in this order. */
    void pushFront(List<Envelope> envelopes);

    /** Returns empty effects for a write that is no handler's turn. */
    Effects newEffects();

    /** Queues effects for the writer. */
    void submit(Effects effects);

    /** Blocks until the submitted turns have ended. */
    void awaitStored();

    /** Leaves the mail and the timers that have been read, and not handled, in the store. */
    void leaveStored();

    /** Stops the entity at a stored message that only a newer release can read, with all that is behind it (C5). */
    void waitForNewerRelease(EntityEnvelope envelope, Throwable cause);

    /** Notes that stored mail has been discarded, which may be what had stopped the entity. */
    void mailDiscarded();

    /** Takes a snapshot, if there are events since the last. */
    void snapshot();
}
