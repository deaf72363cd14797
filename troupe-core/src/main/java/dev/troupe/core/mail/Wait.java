package dev.troupe.core.mail;

import java.util.List;
import java.util.function.BooleanSupplier;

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

    /** Returns the actors that must each go on before this wait can end: its edges in the wait graph (G6). */
    default List<? extends Mailbox<?>> blockers() {
        return List.of();
    }

    /** Returns whether an actor is among the {@link #blockers}. */
    default boolean isBlockedBy(Mailbox<?> actor) {
        return blockers().contains(actor);
    }

    /** Completes the sentence "It waits for ...". */
    String describe();
}
