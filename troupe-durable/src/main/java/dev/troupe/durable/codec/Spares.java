package dev.troupe.durable.codec;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A few buffers kept between calls, in slots chosen by thread id. A thread local would keep one for every virtual thread,
 * and on Jackson's default pool, one shared deque, two threads took 880 ns for a record that one reads in 180.
 *
 * <p>I1: an object is in one slot, or with one caller, or garbage.
 */
final class Spares<T> {
    /** Buffers that grew for a value larger than this are not kept. */
    static final int MAX_KEPT_BYTES = 32 << 10;

    private static final int SLOTS = Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 8;
    private static final int SPACING = 16; // a cache line each

    private final AtomicReferenceArray<@Nullable T> slots = new AtomicReferenceArray<>(SLOTS * SPACING);
    private final Supplier<T> factory;

    Spares(Supplier<T> factory) {
        this.factory = factory;
    }

    T take() {
        T spare = slots.getAndSet(slot(), null);
        return spare == null ? factory.get() : spare;
    }

    void keep(T spare) {
        slots.setRelease(slot(), spare); // pairs with getAndSet in take
    }

    private static int slot() {
        return ((int) Thread.currentThread().threadId() & (SLOTS - 1)) * SPACING;
    }
}
