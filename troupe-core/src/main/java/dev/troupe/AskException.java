package dev.troupe;

import dev.troupe.core.spi.ExceptionDescription;
import org.jspecify.annotations.Nullable;

/**
 * An ask ended without an answer (<a href="{@docRoot}/index.html#G4">G4</a>). {@link #getCause()} is what the handler
 * threw or passed to {@code fail}.
 *
 * <!-- given: record Reserve(Reply<Void> done) {} Pid<Reserve> stock -->
 * {@snippet :
 * try {
 *     stock.call(Reserve::new);
 * } catch (AskException e) {
 *     if (e.mayHaveRun()) {
 *         throw e;
 *     }
 *     stock.call(Reserve::new);   // no handler saw the first, so this cannot reserve twice
 * }
 * }
 */
public class AskException extends RuntimeException {
    /** Why no answer came. */
    public enum Reason {
        /** The actor that held the ask stopped, or had stopped already, or the system is closed. */
        STOPPED,
        /** The actor crashed on the request, or restarted while it held the ask. */
        CRASHED,
        /** The actor called {@link Reply#fail}. */
        FAILED,
        /** The mailbox was full and rejects overflow, or it stayed full until the timeout. */
        MAILBOX_FULL,
        /**
         * Actors were waiting for each other in a circle, which the message lists
         * (<a href="{@docRoot}/index.html#G6">G6</a>).
         */
        DEADLOCK,
        /** The timeout passed. */
        TIMEOUT,
        /** The actor's node or store could not be reached. */
        UNREACHABLE,
        /** The asking thread was interrupted (its flag stays set), or the future was cancelled. */
        INTERRUPTED
    }

    private final Reason reason;
    private final boolean mayHaveRun;

    /** Creates the exception. Applications need this only to imitate a failed ask in a test. */
    public AskException(Reason reason, boolean mayHaveRun, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.mayHaveRun = mayHaveRun;
    }

    /** Returns why no answer came. */
    public Reason reason() {
        return reason;
    }

    /**
     * Returns whether one of its causes was of a class, such as what the actor gave to {@link Reply#fail}. Prefer this to
     * {@code getCause() instanceof}: a cause that comes from another node or from the store is only a stand-in.
     */
    public boolean causedBy(Class<? extends Throwable> type) {
        Throwable cause = getCause();
        return cause != null && ExceptionDescription.of(cause).classNames().contains(type.getName());
    }

    /** Returns false only if no handler has seen the request or ever will, so that sending it again is always safe. */
    public boolean mayHaveRun() {
        return mayHaveRun;
    }
}
