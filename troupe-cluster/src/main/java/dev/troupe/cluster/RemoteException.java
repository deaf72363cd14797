package dev.troupe.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Stands for an exception that was thrown on another node, as the cause of a failed ask or of a stop. Only its class's
 * name and its message cross the network (C4). The JDK's most common exceptions arrive as themselves instead.
 */
public final class RemoteException extends RuntimeException {
    private final String className;

    /** Creates the exception. Applications need this only to imitate a failure in a test. */
    public RemoteException(String className, @Nullable String message) {
        super(message, null, true, false);
        this.className = className;
    }

    /** Returns the name of the original exception's class. */
    public String className() {
        return className;
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // the message stays the original's
    public String toString() {
        return className + (getMessage() == null ? "" : ": " + getMessage()) + " (on another node)";
    }
}
