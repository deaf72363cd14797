package dev.troupe.workflow;

import java.time.Instant;
import java.util.Optional;

/**
 * A {@link Schedule} as it is stored.
 *
 * @param cron the expression that was registered last, on any node
 * @param next the first time that has neither started a run nor been skipped; it is in the past while it waits
 * @param lastRun the id of the run that it started last
 * @param started how many of its times have started a run, apart from triggers and backfills
 * @param skipped how many of its times were skipped: while it was paused, for an open run, or for being late
 * @param backfilling whether a backfill has runs left to start
 */
public record ScheduleStatus(
        Cron cron,
        boolean paused,
        Instant next,
        Optional<String> lastRun,
        long started,
        long skipped,
        boolean backfilling) {}
