package dev.troupe.telemetry;

import dev.troupe.core.spi.Census;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.metrics.ActorType;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The backlogs of all actors, by type. A {@link Census} visits every actor, so the gauges of one scrape share one. */
final class BacklogCache {
    private static final long FRESH_NANOS = 500_000_000;

    private final SystemRuntime systemRuntime;

    // Guarded by this.
    private @Nullable Map<ActorType, LongSummaryStatistics> backlogs;
    private long takenNanos;

    BacklogCache(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
    }

    synchronized LongSummaryStatistics of(ActorType type) {
        if (backlogs == null || System.nanoTime() - takenNanos > FRESH_NANOS) {
            backlogs = Census.take(systemRuntime).backlogs();
            takenNanos = System.nanoTime();
        }
        return backlogs.getOrDefault(type, new LongSummaryStatistics());
    }
}
