package dev.troupe.durable.entity;

import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** A stored record is missing, corrupt or undecodable (D6). */
final class CorruptRecordException extends StoreException {
    CorruptRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
