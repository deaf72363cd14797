package dev.troupe.telemetry;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The backlogs of all actors, by type. It visits every actor, so the gauges of one scrape share a visit. */
final class Census {
    private static final long FRESH_NANOS = 500_000_000;

    private final SystemRuntime systemRuntime;

    // Guarded by this.
    private @Nullable Map<ActorType, LongSummaryStatistics> backlogs;
    private long takenNanos;

    Census(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
    }

    synchronized LongSummaryStatistics of(ActorType type) {
        if (backlogs == null || System.nanoTime() - takenNanos > FRESH_NANOS) {
            backlogs = take();
            takenNanos = System.nanoTime();
        }
        return backlogs.getOrDefault(type, new LongSummaryStatistics());
    }

    private Map<ActorType, LongSummaryStatistics> take() {
        Meter meter = Meter.of(systemRuntime.mailContext());
        var taken = new HashMap<ActorType, LongSummaryStatistics>();
        systemRuntime.visit(cell -> {
            if (!cell.isRetired()) {
                taken.computeIfAbsent(meter.typeOf(cell), _ -> new LongSummaryStatistics())
                        .accept(cell.backlog());
            }
            return true;
        });
        return taken;
    }
}
