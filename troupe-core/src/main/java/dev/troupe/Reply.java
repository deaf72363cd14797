package dev.troupe;

import org.jspecify.annotations.Nullable;

/**
 * Where the answer to an ask goes. An actor may answer at once, keep it for a later turn, or pass it on inside a message
 * record (G4). Any thread may use it, and no method blocks. The first outcome wins; later ones have no effect.
 *
 * @param <R> the answer
 */
public interface Reply<R extends @Nullable Object> {
    /** Answers the ask. */
    void send(R value);

    /** Fails the ask with {@link AskException.Reason#FAILED} and this cause. The actor does not crash. */
    void fail(Throwable cause);

    /** Returns whether the ask has ended, for example by its timeout, so that nobody waits for the answer. */
    boolean isDone();
}
