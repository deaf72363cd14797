package dev.troupe.workflow.schedule;

import dev.troupe.workflow.Cron;
import dev.troupe.workflow.ScheduleOptions.CatchUp;
import dev.troupe.workflow.ScheduleOptions.Overlap;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A schedule's stored state. The names of these records and of their fields are the stored format.
 *
 * @param cursor each time up to this one has started a run, or is counted as skipped
 * @param open its runs that have not been seen to end
 */
record ScheduleState(
        Definition definition,
        boolean paused,
        Instant cursor,
        long started,
        long skipped,
        @Nullable String lastRun,
        List<OpenRun> open,
        List<Backfill> backfills) {

    /** What a registration sets. */
    record Definition(String expression, String zone, Overlap overlap, CatchUp catchUp) {
        Cron cron() {
            return Cron.of(expression, ZoneId.of(zone));
        }
    }

    /**
     * A run that may be open.
     *
     * @param since the overlap policy applies to the times from this one on, and earlier times wait for the run; null for a
     *     run of a backfill, for which all times wait
     * @param awaited whether a time that was not late has had to wait for it
     */
    record OpenRun(String id, @Nullable Instant since, boolean awaited) {
        boolean overlaps(Instant time) {
            return since != null && !time.isBefore(since);
        }
    }

    /** The times that a backfill has left: later than {@code after}, and earlier than {@code until}. */
    record Backfill(Instant after, Instant until) {}

    static ScheduleState create(Definition definition, Instant now) {
        return new ScheduleState(definition, false, now, 0, 0, null, List.of(), List.of());
    }
}
