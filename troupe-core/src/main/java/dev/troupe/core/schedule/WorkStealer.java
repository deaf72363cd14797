package dev.troupe.core.schedule;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes tasks from other places for one worker, where that pays. Actors that exchange brief messages run several times
 * slower on two cores than on one, since each message then moves cache lines. So the stealer first watches a queue for
 * a moment, and leaves it alone if its holder gets through it quickly. That worker's thread only.
 */
final class WorkStealer {
    // The times compare a task with the cost of moving it, which is a property of two cores however many there are. A
    // worker watches one queue at a time, and starts at a random one, so that stealers spread over the places.
    private static final int MOST_TASKS = 256; // bounds one steal to some tens of microseconds
    private static final long BRIEF_TASK_NANOS = 500; // about what moving a task and its actor to another core costs
    private static final long SLOW_TASK_NANOS = 3_000; // worth moving even between sockets
    private static final long SHORT_WAIT_NANOS = 50_000; // a task's longest wait beside a free core, if stealing pays
    private static final long SHORTEST_WATCH_NANOS = 4_000; // longer than one slow task
    private static final long LONGEST_WATCH_NANOS = 32_000; // each look costs the holder a few cache misses
    private static final long RELUCTANT_WATCH_NANOS = 250_000; // so that those misses cost 1%, even between sockets

    private final Place[] places;
    private final BooleanSupplier hasMail;
    private final BooleanSupplier stealsBriefTurns;
    private final LongSupplier nanoTime;
    private int first; // where the next look begins: past the last queue, so that no busy one hides those behind it
    private long watchNanos = SHORTEST_WATCH_NANOS;

    WorkStealer(Place[] places, BooleanSupplier hasMail, BooleanSupplier stealsBriefTurns, LongSupplier nanoTime) {
        this.stealsBriefTurns = stealsBriefTurns;
        this.places = places;
        this.hasMail = hasMail;
        this.nanoTime = nanoTime;
        first = ThreadLocalRandom.current().nextInt(places.length);
    }

    /** Returns a task, or null although there may be some. A worker with no place takes any at once. */
    @Nullable
    Task steal(@Nullable Place own) {
        int held = -1;
        for (int i = first; i < first + places.length; i++) {
            Place place = places[i % places.length];
            if (own == null || place.equals(own) || place.holder.get() == null) {
                Task task = take(place, own);
                if (task != null) {
                    first = (i + 1) % places.length;
                    return task;
                }
            } else if (held < 0 && !place.tasks.isEmpty()) {
                held = i % places.length;
            }
        }
        if (held < 0) {
            return null;
        }
        first = (held + 1) % places.length;
        return needsHelp(places[held]) ? take(places[held], own) : null;
    }

    /** The worker has found no work at all, so what comes next may be of another kind. */
    void forget() {
        watchNanos = SHORTEST_WATCH_NANOS;
    }

    private boolean needsHelp(Place place) {
        Worker holder = place.holder.get();
        if (holder == null) {
            return true;
        }
        boolean reluctant = !stealsBriefTurns.getAsBoolean();
        long limit = reluctant ? RELUCTANT_WATCH_NANOS : watchNanos;
        long turnsBefore = reluctant ? holder.handled() : 0;
        int before = place.tasks.taken();
        long start = nanoTime.getAsLong();
        long nanos = 0;
        for (; nanos < limit; nanos = nanoTime.getAsLong() - start) {
            if (place.holder.get() == null) {
                return true;
            } else if (hasMail.getAsBoolean()) {
                return false;
            }
            Thread.onSpinWait();
        }
        long nanosPerTask = nanos / Math.max(1, place.tasks.taken() - before);
        if (reluctant) { // only slow turns are worth it then, or a queue too long for one steal to halve
            return nanos / Math.max(1, holder.handled() - turnsBefore) > SLOW_TASK_NANOS
                    || place.tasks.estimateSize() > 2 * MOST_TASKS;
        }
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
