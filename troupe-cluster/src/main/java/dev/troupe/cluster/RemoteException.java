package dev.troupe.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Stands for an exception that was thrown on another node, as the cause of a failed ask or of a stop. The names of its
 * classes, its message and its causes cross the network, but no object and no stack trace. The JDK's most common
 * exceptions arrive as themselves instead. A workflow's {@code causedBy} sees the original's classes.
 */
public class RemoteException extends RuntimeException {
    private final String className;

    /**
     * Creates the exception. Applications need this only to imitate a failure in a test.
     *
     * @param className the name of the original exception's class
     * @param message the original's message, if it had one
     */
    public RemoteException(String className, @Nullable String message) {
        super(message);
        this.className = className;
    }

    /** {@return the name of the original exception's class} */
    public String className() {
        return className;
    }

    /** Returns the text of the original, so that what quotes it reads the same on every node. */
    @Override
    @SuppressWarnings("OverrideThrowableToString") // the message stays the original's
    public String toString() {
        return className + (getMessage() == null ? "" : ": " + getMessage());
    }
}
