package dev.troupe.examples.orders;

import java.time.Instant;

/**
 * An order as it stands. Each change is stored as the whole of it, so a read model needs nothing else.
 *
 * @param cents what was paid
 */
public record Order(String id, Cart cart, Instant placedAt, Status status, long cents) {
    /** An order only ever moves down this list. */
    public enum Status {
        PENDING,
        CONFIRMED,
        CANCELLED
    }

    boolean isAheadOf(Order other) {
        return status.compareTo(other.status) > 0;
    }

    Order confirmed(long paid) {
        return new Order(id, cart, placedAt, Status.CONFIRMED, paid);
    }

    Order cancelled() {
        return new Order(id, cart, placedAt, Status.CANCELLED, 0);
    }
}
