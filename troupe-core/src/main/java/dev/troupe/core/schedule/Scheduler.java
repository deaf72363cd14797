package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.Liveness;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * The only source of threads, waits, time and chance in a system. A test kit replaces it to move time by hand or to
 * choose the order of turns.
 */
public interface Scheduler extends TaskExecutor {
    /** Returns the time of timers, backoff, idleness and dates. */
    Clock clock();

    /** Returns the time of timeouts. It differs from {@link #clock} only where that one is moved by hand. */
    Clock timeouts();

    /** Returns random numbers, for use on the calling thread. */
    RandomGenerator random();

    /** Returns where the system's threads report that they cannot go on. */
    Liveness liveness();

    /** Returns a lane whose tasks all run on one new platform thread. */
    TaskExecutor dedicate(String name);

    /** Starts a virtual thread that may run user code. {@link #close} waits for it. */
    Thread fork(Runnable work);

    /** Starts a platform thread for the runtime's own I/O. {@link #close} waits for it. */
    Thread forkPlatform(String name, Runnable work);

    /** Lets a wait that is likely to be short end without parking. Returns whether it is over. */
    boolean spin(BooleanSupplier over);

    /**
     * Parks until {@code over} holds after an {@link #unpark}, or for a few milliseconds, or until an interrupt. It is
     * much cheaper than a timed park, so every wait starts with it.
     */
    void doze(Sleeper self, BooleanSupplier over);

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

    /** Ends the scheduler's threads. It interrupts those that are still at work, and waits for them this long. */
    void close(long graceNanos);

    @Override
    default void release() {}
}
