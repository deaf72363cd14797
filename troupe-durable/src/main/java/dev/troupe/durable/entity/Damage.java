package dev.troupe.durable.entity;

import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** A stored record is missing, corrupt or undecodable (D6). */
final class Damage extends StoreException {
    Damage(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
