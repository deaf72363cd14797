package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;

/** A failure that may pass, after which a write may or may not have landed. Any other failure stored nothing. */
public final class TransientStoreException extends StoreException {
    /** Creates the exception. */
    public TransientStoreException(String message, Throwable cause) {
        super(message, cause);
    }
}
