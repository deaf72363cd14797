package dev.troupe;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that was not handled (<a href="{@docRoot}/index.html#G3">G3</a>).
 *
 * @param message the message itself, or in {@link DeadLetters#recent}, perhaps an {@link Omitted}
 * @param target the path that it was sent to
 * @param reason why it was not handled
 * @param traceId its trace
 * @param cause the crash or error behind it, if any
 * @param at when it was given up
 */
public record DeadLetter(
        Object message,
        String target,
        Reason reason,
        String traceId,
        @Nullable Throwable cause,
        Instant at) {
    /** Why a message was not handled. */
    public enum Reason {
        /** The actor had stopped, or stopped with the message queued or stashed, or the system is closed. */
        STOPPED,
        /** The handler threw. */
        CRASHED,
        /** The mailbox was full, and the sender could not wait or wait any longer. */
        MAILBOX_FULL,
        /** It was a request whose ask ended, by a timeout for example, before a handler saw it. */
        ABANDONED,
        /** The sender was interrupted while it waited for room. */
        INTERRUPTED,
        /** It came from piped work that was cancelled, or was waiting in a {@linkplain Flows stream} that was. */
        CANCELLED,
        /** The actor's node or store could not be reached, or could not read the message. */
        UNREACHABLE
    }

    /**
     * Stands in for a large message in {@link DeadLetters#recent}, once the garbage collector has freed it.
     *
     * @param type the message's class
     */
    public record Omitted(Class<?> type) {}
}
