package dev.troupe.durable.memory;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/**
 * The heap that one node may use for what it can load again, in estimated bytes (D9). Any thread may call it.
 *
 * <p>Live entities and the mail that they have read draw on it through a {@link MemoryAccount}. Anything else calls {@link
 * #charge} and {@link #release}. Charging never blocks: code that can wait looks at the free room first. When the heap is
 * fuller after a collection than the estimates suggest, the limit is lowered for a while.
 */
public final class MemoryBudget {
    /** A decoded value takes about this many times its encoded size. */
    public static final int HEAP_PER_ENCODED_BYTE = 3;

    private static final int DEFAULT_HEAP_FRACTION = 4;
    private static final double CROWDED_HEAP = 0.7;
    private static final int MOST_REDUCTION = 8;
    private static final int CHECK_HEAP_SHIFT = 20; // the heap is checked whenever the total passes a multiple of 1 MiB

    private final MailContext mailContext;
    private final LongConsumer evictIdle;
    private final OldGeneration heap = new OldGeneration();
    private final AtomicLong used = new AtomicLong();
    private final AtomicInteger shares = new AtomicInteger();
    private final Queue<Thread> waiting = new ConcurrentLinkedQueue<>();

    // Written under this lock.
    private volatile long configured = Runtime.getRuntime().maxMemory() / DEFAULT_HEAP_FRACTION;
    private volatile long limit = configured;

    /**
     * Creates a budget of a quarter of the maximum heap.
     *
     * @param evictIdle has idle entities leave memory, so that this many more bytes fit; it must not block
     */
    public MemoryBudget(MailContext mailContext, LongConsumer evictIdle) {
        this.mailContext = mailContext;
        this.evictIdle = evictIdle;
    }

    /** Replaces the default size. */
    public synchronized void resize(long bytes) {
        configured = bytes;
        limit = bytes;
    }

    /** Returns the current limit. */
    public long limit() {
        return limit;
    }

    /** Returns the estimate of what is in use. It can exceed the limit. */
    public long used() {
        return used.get();
    }

    /** Returns the room that is left, or 0. */
    public long free() {
        return Math.max(0, limit - used.get());
    }

    /** Counts memory that is in use. */
    public void charge(long bytes) {
        long after = used.addAndGet(bytes);
        if (after >> CHECK_HEAP_SHIFT != (after - bytes) >> CHECK_HEAP_SHIFT) {
            checkHeap();
        }
        if (after > limit) {
            evictIdle.accept(0);
        }
    }

    /** Takes back a {@link #charge}. */
    public void release(long bytes) {
        used.addAndGet(-bytes);
        wakeFirst();
    }

    /** Returns the share of a new entity type. */
    public TypeShare newShare() {
        shares.incrementAndGet();
        return new TypeShare(this);
    }

    /** Moves a lowered limit back towards the configured one. Call it every few seconds. */
    public synchronized void recover() {
        limit = Math.min(configured, limit + configured / MOST_REDUCTION);
        checkHeap();
    }

    private synchronized void checkHeap() {
        if (heap.usageAfterNewCollection() > CROWDED_HEAP) {
            limit = Math.max(configured / MOST_REDUCTION, Math.min(limit, used.get()) / 2);
        }
    }

    /** Returns what one type may use even when the others have filled the budget. */
    long guaranteedPerType() {
        return limit / (2L * shares.get());
    }

    /** Blocks until an attempt to take so many bytes succeeds, and returns false at an interrupt. Attempts never overlap. */
    boolean await(long bytes, BooleanSupplier attempt) {
        boolean[] taken = {false};
        BooleanSupplier done = () -> {
            synchronized (waiting) {
                taken[0] = taken[0] || attempt.getAsBoolean();
            }
            if (!taken[0]) {
                evictIdle.accept(bytes);
            }
            return taken[0];
        };
        if (done.getAsBoolean()) {
            return true;
        }
        waiting.add(Thread.currentThread());
        try {
            var _ = mailContext.await("room in the memory budget", Target.FOREVER, done);
            return taken[0];
        } finally {
            waiting.remove(Thread.currentThread());
            wakeFirst();
        }
    }

    private void wakeFirst() {
        Thread first = waiting.peek();
        if (first != null) {
            mailContext.scheduler().unpark(first);
        }
    }
}
