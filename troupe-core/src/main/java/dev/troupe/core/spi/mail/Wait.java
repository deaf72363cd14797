package dev.troupe.core.spi.mail;

import dev.troupe.core.annotation.Internal;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Something that a thread or an actor waits for. {@link #getAsBoolean} says whether the wait is over. */
public interface Wait extends BooleanSupplier {
    /** How a wait ended. */
    enum Outcome {
        /** What it waited for happened. */
        OVER,
        /** The time was up. */
        TIMEOUT,
        /** The thread was interrupted, and still is. */
        INTERRUPTED
    }

    /** The calling thread is about to park. Whoever ends the wait from now on must unpark it. */
    default void beforePark() {}

    /** Returns the actors that must all make progress before this wait can end: its edges in the wait graph (G6). */
    default List<? extends LocalActor<?>> blockers() {
        return List.of();
    }

    /** Returns whether an actor is among the {@link #blockers}. */
    default boolean isBlockedBy(LocalActor<?> actor) {
        return blockers().contains(actor);
    }

    /** Completes the sentence "It waits for ...". */
    String describe();

    /** A sender's wait for room in a mailbox, which can be ended early to break a cycle (G6). */
    @Internal
    interface ForRoom extends Wait {
        /** Lets the sender in over capacity. The supplier gives the paths of the cycle. */
        void admit(Supplier<String> paths);

        /** Returns whether even that would not get the message in. */
        boolean isAtHardLimit();
    }
}
