package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import java.time.Instant;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Real time, with alarms on one platform thread. Most alarms are timeouts that are cancelled within microseconds, so
 * setting one is a push and cancelling one is a write; only those that outlive the next intake are ever sorted. A
 * scheduled executor takes a lock for both, and halved the rate of {@code askAsync}.
 */
final class SystemClock implements Clock {
    // I1: the thread wakes by `wakeAt`. It publishes that and then looks at the intake; a setter pushes and then reads
    //     it. While alarms keep coming it wakes every INTAKE_NANOS, which bounds what cancelled ones can pile up.
    private static final long INTAKE_NANOS = 5_000_000;
    /** While alarms keep coming, one with at least this delay is set without waking the thread. */
    static final long QUIET_DELAY_NANOS = 2 * INTAKE_NANOS;

    private static final long LONGEST_DELAY_NANOS = Long.MAX_VALUE / 2; // 146 years; keeps sums from overflowing
    private static final int SLOTS_PER_STRIPE = 32; // 128 bytes, so that no two stacks share a cache line
    private static final int FIRST_PURGE = 1024;

    private final long origin = System.nanoTime();
    private final Stripes stripes;
    private final AtomicReferenceArray<@Nullable Entry> intake; // a stack for each stripe
    private final Thread thread;
    private volatile long wakeAt;
    private volatile boolean closed;

    // The clock's thread only.
    private final PriorityQueue<Entry> sorted = new PriorityQueue<>();
    private @Nullable Entry unsorted; // taken from the intake; it outlasts a round that runs out of memory
    private int purgeAt = FIRST_PURGE;

    private static final class Entry implements Alarm, Comparable<Entry> {
        private final long due;
        private volatile @Nullable Runnable action;
        private @Nullable Entry below; // in the intake

        Entry(long due, Runnable action) {
            this.due = due;
            this.action = action;
        }

        @Override
        public void cancel() {
            action = null;
        }

        @Override
        public int compareTo(Entry other) {
            return Long.compare(due, other.due);
        }
    }

    SystemClock(WorkerScheduler scheduler) {
        stripes = scheduler.stripes();
        intake = new AtomicReferenceArray<>(stripes.count() * SLOTS_PER_STRIPE);
        thread = scheduler.threads.platform("clock", true, () -> run(scheduler));
    }

    void start() {
        thread.start();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - origin;
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable action) {
        long now = nanoTime();
        var entry = new Entry(now + Math.clamp(delayNanos, 0, LONGEST_DELAY_NANOS), action);
        int slot = stripes.current() * SLOTS_PER_STRIPE;
        Entry top;
        do {
            top = intake.get(slot);
            entry.below = top;
        } while (!intake.compareAndSet(slot, top, entry));
        if (closed) {
            abandon(intake.getAndSet(slot, null));
        } else if (wakeAt > Math.min(entry.due, now + QUIET_DELAY_NANOS)) {
            LockSupport.unpark(thread);
        }
        return entry;
    }

    private void run(Scheduler scheduler) {
        RuntimeLoop.run(scheduler, "the clock", () -> !closed, this::tick);
        for (int slot = 0; slot < intake.length(); slot += SLOTS_PER_STRIPE) {
            abandon(intake.getAndSet(slot, null));
        }
        abandon(unsorted);
        sorted.forEach(SystemClock::abandon);
        sorted.clear();
    }

    private void tick() {
        boolean busy = sortIntake();
        runDue();
        long planned = Math.min(nextDue(), busy ? nanoTime() + INTAKE_NANOS : Long.MAX_VALUE);
        wakeAt = planned;
        boolean more = sortIntake();
        if ((busy || !more) && !closed) {
            Thread.interrupted();
            LockSupport.parkNanos(this, Math.min(planned, nextDue()) - nanoTime());
        }
    }

    /** Sorts in the new alarms that are still wanted, and returns whether there were any new ones. */
    private boolean sortIntake() {
        boolean any = sortUnsorted();
        for (int slot = 0; slot < intake.length(); slot += SLOTS_PER_STRIPE) {
            unsorted = intake.getAndSet(slot, null);
            any |= sortUnsorted();
        }
        if (sorted.size() >= purgeAt) {
            sorted.removeIf(entry -> entry.action == null);
            purgeAt = Math.max(FIRST_PURGE, 2 * sorted.size());
        }
        return any;
    }

    private boolean sortUnsorted() {
        boolean any = unsorted != null;
        for (Entry entry = unsorted; entry != null; entry = unsorted) {
            if (entry.action != null) {
                sorted.add(entry);
            }
            unsorted = entry.below;
            entry.below = null;
        }
        return any;
    }

    private void runDue() {
        for (long now = nanoTime(); nextDue() <= now; ) {
            Entry entry = sorted.element();
            Runnable action = entry.action;
            if (action != null) {
                runAlarm(action);
            }
            entry.action = null;
            sorted.remove();
        }
    }

    private static void runAlarm(Runnable action) {
        try {
            action.run();
        } catch (OutOfMemoryError e) {
            throw e; // the alarm stays first in line, and rings again in the next round
        } catch (Throwable e) {
            RuntimeLoop.report("an alarm", e);
        }
    }

    private long nextDue() {
        Entry first = sorted.peek();
        return first == null ? Long.MAX_VALUE : first.due;
    }

    private static void abandon(@Nullable Entry top) {
        for (Entry entry = top; entry != null; entry = entry.below) {
            if (entry.action instanceof Deadline deadline) {
                deadline.abandon();
            }
            entry.action = null;
        }
    }

    void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
