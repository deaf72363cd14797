package dev.troupe.core.spi.thread;

import java.time.Instant;

/** Time, and alarms in it. */
public interface Clock {
    /** Returns nanoseconds since an arbitrary origin. They never go backwards. */
    long nanoTime();

    /** Returns the date. */
    Instant now();

    /**
     * Runs an action after a delay, on a shared thread: it must not block or run user code. If it runs out
     * of memory, it is run again.
     */
    Alarm schedule(long delayNanos, Runnable action);

    /** An action on which somebody's wait depends, so that it cannot just be dropped when the system closes. */
    interface Deadline extends Runnable {
        /** Runs instead of {@link #run} if the clock stops first. */
        void abandon();
    }

    /**
     * Like {@link #schedule}, for an action that only logs. A simulation drops it, since it reports failures itself,
     * and a repeating reminder would keep its time from jumping.
     *
     * @return false if it was dropped
     */
    default boolean remind(long delayNanos, Runnable report) {
        schedule(delayNanos, report);
        return true;
    }

    /**
     * Returns the time to the next of a series of routine checks. Real time keeps to the usual period. A test's clock
     * stretches it while nothing happens, so that moving the clock by a month does not take a million checks.
     *
     * @param quietNanos how long the checks have found nothing to do
     */
    default long checkPeriod(long usualNanos, long quietNanos) {
        return usualNanos;
    }

    /** A scheduled action. */
    interface Alarm {
        /** Drops the action, unless it has begun. */
        void cancel();
    }
}
