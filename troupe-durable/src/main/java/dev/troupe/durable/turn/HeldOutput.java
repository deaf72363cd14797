package dev.troupe.durable.turn;

import dev.troupe.AskException;

/** Something that leaves once its turn is stored. Its methods must not block or run user code. */
@FunctionalInterface
public interface HeldOutput {
    /** Lets it leave. */
    void release();

    /** It will never leave, since its turn was not stored. */
    default void drop(AskException.Reason reason, String text, Throwable cause) {}
}
