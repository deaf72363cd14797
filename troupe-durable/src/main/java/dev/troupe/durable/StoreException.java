package dev.troupe.durable;

import org.jspecify.annotations.Nullable;

/** The store refused, is damaged, or could not be reached in time. The message says which, and what to do. */
public class StoreException extends RuntimeException {
    /** Creates the exception. */
    public StoreException(String message) {
        super(message);
    }

    /** Creates the exception with its cause. */
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
