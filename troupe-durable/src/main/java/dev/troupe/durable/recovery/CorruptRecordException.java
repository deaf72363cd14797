package dev.troupe.durable.recovery;

import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** A stored record is missing, corrupt or undecodable (D6). */
public final class CorruptRecordException extends StoreException {
    /** Creates the exception. */
    public CorruptRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
