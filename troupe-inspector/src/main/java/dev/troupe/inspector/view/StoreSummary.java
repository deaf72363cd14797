package dev.troupe.inspector.view;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What waits in the store, by name, as it was last counted. Making it never waits for long. A count that has never been
 * read is null.
 *
 * @param stale whether a count is missing, or its last read failed
 * @param ageMillis the age of the oldest count
 * @param unhosted the messages, due timers and dead letters of types that no node hosts
 */
record StoreSummary(
        boolean ready,
        boolean stale,
        long ageMillis,
        Map<String, @Nullable Long> mail,
        Map<String, @Nullable Long> deadLetters,
        Map<String, @Nullable Long> stuckRuns,
        Map<String, @Nullable Long> stalledProjections,
        Map<String, @Nullable Long> unhosted) {
    private static final long WAIT_NANOS = 100_000_000;

    static StoreSummary of(SystemRuntime systemRuntime) {
        boolean ready = StoredTypes.areReady(systemRuntime);
        long deadline = System.nanoTime() + (ready ? WAIT_NANOS : 0);
        List<StoreGauge> gauges = StoreGauges.of(systemRuntime).all();
        var mail = new TreeMap<String, @Nullable Long>();
        var deadLetters = new TreeMap<String, @Nullable Long>();
        var stuckRuns = new TreeMap<String, @Nullable Long>();
        var stalled = new TreeMap<String, @Nullable Long>();
        var unhosted = new TreeMap<String, @Nullable Long>();
        boolean stale = !ready;
        long ageMillis = 0;
        for (StoreGauge gauge : gauges) {
            Map<String, @Nullable Long> counts = switch (gauge.id().kind()) {
                case STORED_MAIL -> mail;
                case STORED_DEAD_LETTERS -> deadLetters;
                case OPEN_RUNS -> gauge.id().state().equals("stuck") ? stuckRuns : null;
                case PROJECTION_STALLED -> stalled;
                case UNHOSTED_TYPES -> new TreeMap<>(); // read only for the gauges that it adds
                case UNHOSTED_WORK -> unhosted;
                case PROJECTION_LAG, LIMIT_WAITING -> null;
            };
            if (counts != null) {
                StoreGauge.Reading reading = gauge.readBy(deadline);
                Duration age = reading.age();
                counts.put(gauge.id().name(), age == null ? null : (long) reading.value());
                stale |= age == null || reading.failure() != null;
                ageMillis = Math.max(ageMillis, age == null ? 0 : age.toMillis());
            }
        }
        return new StoreSummary(ready, stale, ageMillis, mail, deadLetters, stuckRuns, stalled, unhosted);
    }

    /** Returns the type that a request names, or else the one with the highest count. */
    static String chosen(RequestParameters query, Map<String, @Nullable Long> counts) {
        String best = query.get("type");
        long most = best.isEmpty() ? -1 : Long.MAX_VALUE;
        for (var entry : counts.entrySet()) {
            long count = entry.getValue() == null ? 0 : entry.getValue();
            if (count > most) {
                best = entry.getKey();
                most = count;
            }
        }
        return best;
    }
}
