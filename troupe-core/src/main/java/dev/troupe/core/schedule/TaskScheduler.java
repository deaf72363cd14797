package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.Scheduler;
import java.util.function.BooleanSupplier;

/** A {@link Scheduler} as the core itself sees it: it also runs actors' tasks, and closes with its system. */
public interface TaskScheduler extends Scheduler, TaskExecutor {
    /** Returns an executor whose tasks all run on one new platform thread. */
    TaskExecutor dedicate(String name);

    /**
     * Parks until {@code over} holds after an {@link #unpark}, or for a few milliseconds, or until an interrupt. It is
     * much cheaper than a timed park, so every wait starts with it.
     */
    void parkUntimed(UntimedWait self, BooleanSupplier over);

    /** Ends the scheduler's threads. It interrupts those that are still at work, and waits for them this long. */
    void close(long graceNanos);

    /** Returns how to split a queue that all threads add to. */
    default Stripes stripes() {
        return Stripes.ONE;
    }

    @Override
    default void release() {}

    /** Like {@link #activate}, for a task that a thread outside the system waits for. */
    default void activateUrgently(Task task) {
        activate(task);
    }
}
