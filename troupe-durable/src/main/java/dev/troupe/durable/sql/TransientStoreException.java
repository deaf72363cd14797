package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** A failure that may pass, after which a write may or may not have landed. Any other failure stored nothing. */
public final class TransientStoreException extends StoreException {
    private final boolean tooSlow;

    /** Creates the exception for a database that is out of reach or busy. */
    public TransientStoreException(String message, @Nullable Throwable cause) {
        this(message, cause, false);
    }

    private TransientStoreException(String message, @Nullable Throwable cause, boolean tooSlow) {
        super(message, cause);
        this.tooSlow = tooSlow;
    }

    /** Creates the exception for a statement that ran out of time or memory. */
    public static TransientStoreException tooSlow(String message, Throwable cause) {
        return new TransientStoreException(message, cause, true);
    }

    /** Returns whether the statement itself may be the cause, so that it could fail again while others succeed. */
    public boolean isTooSlow() {
        return tooSlow;
    }
}
