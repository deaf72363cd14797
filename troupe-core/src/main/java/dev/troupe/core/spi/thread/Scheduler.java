package dev.troupe.core.spi.thread;

import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * The only source of threads, waits, time and chance in a system. A test kit replaces it to move time by hand or to
 * choose the order of turns.
 */
public interface Scheduler {
    /** Returns the time of timers, backoff, idleness and dates. */
    Clock clock();

    /** Returns the time of timeouts. It differs from {@link #clock} only where that one is moved by hand. */
    Clock timeouts();

    /** Returns random numbers, for use on the calling thread. */
    RandomGenerator random();

    /** Returns where the system's threads report that they cannot go on. */
    Liveness liveness();

    /** Starts a virtual thread that may run user code. Closing the system waits for it. */
    Thread fork(Runnable work);

    /**
     * Like {@link #fork}, for a thread that may call {@link #abandonCurrentThread}. It costs about a microsecond more.
     */
    Thread forkAbandonable(Runnable work);

    /**
     * Stops the calling thread for good without unwinding it, for user code that catches everything thrown at it. It
     * never returns. The system counts the thread as ended, and the collector frees it once nothing else refers to it.
     */
    void abandonCurrentThread();

    /** Starts a platform thread for the runtime's own I/O. Closing the system waits for it. */
    Thread forkPlatform(String name, Runnable work);

    /** Lets a wait that is likely to be short end without parking. Returns whether it is over. */
    boolean spin(BooleanSupplier over);

    /** Parks until an {@link #unpark}, an interrupt or the time is up. It may return early. */
    void park(long nanos);

    /**
     * Parks for a pause between two looks at a condition, but not beyond a limit. A simulation knows when nothing can
     * have changed, and then leaves the looks out.
     */
    default void poll(long pauseNanos, long limitNanos) {
        park(Math.min(pauseNanos, limitNanos));
    }

    /** Ends a thread's current or next park. */
    void unpark(Thread thread);

    /** Interrupts a thread. */
    void interrupt(Thread thread);
}
