package dev.troupe.core.schedule;

import java.time.Instant;

/** Time, and alarms in it. */
public interface Clock {
    /** Returns nanoseconds since an arbitrary origin. They never go backwards. */
    long nanoTime();

    /** Returns the date. */
    Instant now();

    /** Runs an action after a delay, on a shared thread: it must not block or run user code. */
    Alarm schedule(long delayNanos, Runnable action);

    /** An action on which somebody's wait depends, so that it cannot just be dropped when the system closes. */
    interface Deadline extends Runnable {
        /** Runs instead of {@link #run} if the clock stops first. */
        void abandon();
    }

    /** Returns whether this is a simulation's time, in which days pass at once and failures are reported, not logged. */
    default boolean isSimulated() {
        return false;
    }

    /** A scheduled action. */
    interface Alarm {
        /** Drops the action, unless it has begun. */
        void cancel();
    }
}
