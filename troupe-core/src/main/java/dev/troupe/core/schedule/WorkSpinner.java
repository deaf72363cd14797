package dev.troupe.core.schedule;

/**
 * The busy waits of one {@link Worker}: for a task when it has none, and for a fast sender to get ahead. Each trades a few
 * microseconds of one core for a park, or for cache misses on every message. That worker's thread only.
 *
 * <p>The times follow from what a park and a cache miss cost, which does not depend on the number of cores. At most one
 * worker spins for a task at a time, so their total cost does not grow with that number either.
 */
final class WorkSpinner {
    /** A platform thread that was woken with an answer needs about this long to come back with its next ask. */
    private static final long RETURN_SPIN_NANOS = 50_000;

    /** A sender queues about a thousand messages in this time, which makes the cache misses of a batch negligible. */
    private static final long CATCH_UP_NANOS = 20_000;

    /** So many tasks from outside, each less than {@link #BURST_NANOS_PER_TASK} apart, are a burst and not chance. */
    private static final int TASKS_THAT_MAKE_A_BURST = 32;

    private static final long BURST_NANOS_PER_TASK = 2_000;

    /** About 20 messages for each actor, to share the cost of moving it between two cores. */
    private static final long BATCH_WAIT_NANOS_PER_TASK = 500;

    /** The most latency that batching may add. A thread that starts to wait for anything ends it at once. */
    private static final long LONGEST_BATCH_WAIT_NANOS = 300_000;

    private final WorkerScheduler scheduler;
    private boolean coreWanted; // by a thread to which the worker has passed work
    private boolean wokePlatform;
    private long burst; // tasks from the inbox since the worker last waited for a batch or parked
    private long burstStart;

    WorkSpinner(WorkerScheduler scheduler) {
        this.scheduler = scheduler;
    }

    void woke(Thread other) {
        coreWanted |= other.isVirtual();
        wokePlatform |= !other.isVirtual();
    }

    void passedWorkOn() {
        coreWanted = true;
    }

    void tookFromInbox() {
        if (burst++ == 0) {
            burstStart = System.nanoTime();
        }
    }

    void leftPlace() {
        burst = 0;
    }

    void wasWoken() {
        coreWanted = false;
    }

    /** A virtual thread that the worker has woken is queued on the worker's own carrier, and must not be kept waiting.
     * Nor must a thread that finishes the work which the worker has passed on.
     */
    boolean maySpin() {
        return !coreWanted && scheduler.maySpin();
    }

    /** Spins until any queue has a task, and returns false if none has in time. Only the one searching worker calls it. */
    boolean awaitTask() {
        if (burst >= TASKS_THAT_MAKE_A_BURST) {
            awaitBatch();
        }
        long limit = wokePlatform ? RETURN_SPIN_NANOS : scheduler.spinBudget.nanos(scheduler.hasFreePlace());
        wokePlatform = false;
        long start = System.nanoTime();
        for (long spun = 0; spun < limit; spun = System.nanoTime() - start) {
            if (scheduler.hasWork()) {
                scheduler.spinBudget.foundAfter(spun);
                return true;
            }
            Thread.onSpinWait();
        }
        scheduler.spinBudget.gaveUpAfter(limit);
        return false;
    }

    /** Lets the sender of a stream that the running actor has caught up with get ahead again. */
    void awaitMoreMail() {
        if (scheduler.someoneWaits) { // all workers read it, so it is written only to change it
            scheduler.someoneWaits = false;
        }
        spinFor(CATCH_UP_NANOS);
    }

    /** Lets an outside thread that sends fast, and waits for nothing, get ahead, so that each actor finds a batch. */
    private void awaitBatch() {
        boolean fast = System.nanoTime() - burstStart < burst * BURST_NANOS_PER_TASK;
        if (scheduler.someoneWaits) {
            scheduler.someoneWaits = false;
        } else if (fast) {
            spinFor(CATCH_UP_NANOS / 4);
            if (scheduler.hasWork()) {
                spinFor(Math.min(burst * BATCH_WAIT_NANOS_PER_TASK, LONGEST_BATCH_WAIT_NANOS));
            }
        }
        burst = 0;
    }

    private void spinFor(long nanos) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos && !scheduler.someoneWaits) {
            Thread.onSpinWait();
        }
    }
}
