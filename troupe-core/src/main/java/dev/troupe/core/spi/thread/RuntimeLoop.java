package dev.troupe.core.spi.thread;

import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The loop of one of the runtime's own threads, which nothing thrown ends (G11).
 *
 * <p>A round that throws is logged, and the next one starts after a pause that doubles up to a second. That holds for
 * an {@link OutOfMemoryError} too, and when logging itself fails. A loop whose every round has failed for a minute
 * makes the system report that it is not live. So a round must handle the failures that a restart would not cure, such
 * as an unreachable database, itself: see {@link Retry}.
 */
public final class RuntimeLoop {
    private static final Logger log = LoggerFactory.getLogger(RuntimeLoop.class);
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;
    private static final long LOG_EVERY_NANOS = 10_000_000_000L;

    private RuntimeLoop() {}

    /**
     * Runs rounds on the calling thread for as long as the condition holds. It never throws.
     *
     * @param name what the thread is, such as "the writer"
     * @param round one piece of work or one wait, which leaves its state fit for another round if it throws
     */
    public static void run(Scheduler scheduler, String name, BooleanSupplier goesOn, Runnable round) {
        // The state is in local variables, since there may be no memory for an object.
        long pauseNanos = 0;
        long failingSince = 0;
        long nextLogAt = Long.MIN_VALUE;
        while (true) {
            try {
                if (!goesOn.getAsBoolean()) {
                    scheduler.liveness().recovered(Thread.currentThread());
                    return;
                }
                round.run();
                if (pauseNanos > 0) {
                    scheduler.liveness().recovered(Thread.currentThread());
                    pauseNanos = 0;
                }
            } catch (Throwable failure) {
                try {
                    long now = scheduler.timeouts().nanoTime();
                    failingSince = pauseNanos == 0 ? now : failingSince;
                    pauseNanos = Math.clamp(2 * pauseNanos, FIRST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
                    if (now >= nextLogAt) {
                        nextLogAt = now + LOG_EVERY_NANOS;
                        report(name, failure);
                    }
                    Thread.interrupted(); // an interrupt would end every later pause at once
                    scheduler.park(pauseNanos);
                    scheduler.liveness().failing(Thread.currentThread(), name, now - failingSince, failure);
                } catch (Throwable _) {
                    // There is no memory even to report it. The next round tries again.
                }
            }
        }
    }

    /** Runs one step that must not end its thread, such as a clean-up, and logs what it throws. It never throws. */
    public static void runOnce(String name, Runnable step) {
        try {
            step.run();
        } catch (Throwable failure) {
            report(name, failure);
        }
    }

    /** Logs an unexpected failure in the runtime. It never throws, even if the logger or the exception's methods do. */
    public static void report(String name, Throwable failure) {
        try {
            log.error("Unexpected failure in {}; the thread goes on", name, failure);
        } catch (Throwable _) {
            // There is nowhere left to report it.
        }
    }
}
