package dev.troupe.core.schedule;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Takes tasks from other places for one worker, where that pays. Actors that exchange brief messages run several times
 * slower on two cores than on one, since each message then moves cache lines. So the thief first watches a queue for a
 * moment, and leaves it alone if its holder gets through it quickly. That worker's thread only.
 */
final class Thief {
    private static final int MOST_TASKS = 256;
    private static final long BRIEF_TASK_NANOS = 500; // about what moving a task and its actor to another core costs
    private static final long SLOW_TASK_NANOS = 3_000;
    private static final long SHORT_WAIT_NANOS = 50_000;
    private static final long SHORTEST_WATCH_NANOS = 4_000;
    private static final long LONGEST_WATCH_NANOS = 32_000; // each look costs the holder a few cache misses

    private final WorkerScheduler scheduler;
    private long watchNanos = SHORTEST_WATCH_NANOS;

    Thief(WorkerScheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Returns a task, or null although there may be some. A worker with no place takes any at once. */
    @Nullable
    Task steal(@Nullable Place own) {
        Place[] places = scheduler.places;
        int first = places.length > 2 ? ThreadLocalRandom.current().nextInt(places.length) : 0;
        Place held = null;
        for (int i = 0; i < places.length; i++) {
            Place place = places[(first + i) % places.length];
            if (own == null || place.equals(own) || place.holder.get() == null) {
                Task task = take(place, own);
                if (task != null) {
                    return task;
                }
            } else if (held == null && !place.tasks.isEmpty()) {
                held = place;
            }
        }
        return held != null && needsHelp(held) ? take(held, own) : null;
    }

    /** The worker has found no work at all, so what comes next may be of another kind. */
    void forget() {
        watchNanos = SHORTEST_WATCH_NANOS;
    }

    private boolean needsHelp(Place place) {
        int before = place.tasks.taken();
        long start = System.nanoTime();
        long nanos = 0;
        for (; nanos < watchNanos; nanos = System.nanoTime() - start) {
            if (place.holder.get() == null) {
                return true;
            } else if (scheduler.hasMail()) {
                return false;
            }
            Thread.onSpinWait();
        }
        long nanosPerTask = nanos / Math.max(1, place.tasks.taken() - before);
        // Just after two cores have shared the actors, even brief tasks are slow. So only a long watch can judge those.
        boolean behind =
                nanosPerTask > BRIEF_TASK_NANOS || nanosPerTask * place.tasks.estimateSize() > SHORT_WAIT_NANOS;
        boolean needed = nanosPerTask > SLOW_TASK_NANOS || (behind && watchNanos == LONGEST_WATCH_NANOS);
        watchNanos = Math.clamp(needed ? watchNanos / 2 : 2 * watchNanos, SHORTEST_WATCH_NANOS, LONGEST_WATCH_NANOS);
        return needed;
    }

    /** Also moves half of the rest: tasks that were queued together tend to touch the same actors. */
    private static @Nullable Task take(Place from, @Nullable Place into) {
        Task first = from.tasks.poll();
        if (first != null && into != null) {
            for (int left = Math.min(from.tasks.estimateSize() / 2, MOST_TASKS); left > 0; left--) {
                Task task = from.tasks.poll();
                if (task != null) {
                    into.tasks.add(task);
                }
            }
        }
        return first;
    }
}
