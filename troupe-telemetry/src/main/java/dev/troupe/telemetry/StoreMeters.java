package dev.troupe.telemetry;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import java.util.HashMap;
import java.util.Map;

/** Publishes a system's {@link StoreGauge}s. Any thread may call it. */
final class StoreMeters {
    private static final long SCRAPE_NANOS = 250_000_000; // readings this close together belong to one scrape
    private static final long WAIT_NANOS = 1_000_000_000;

    private final SystemMeters meters;
    private final StoreGauges gauges;

    // Guarded by lock, which is not held while meters are registered.
    private final Object lock = new Object();
    private Map<StoreGauge.Id, Double> values = Map.of();
    private int unreadable;
    private long readNanos = System.nanoTime() - 2 * SCRAPE_NANOS;

    StoreMeters(SystemMeters meters, StoreGauges gauges) {
        this.meters = meters;
        this.gauges = gauges;
        meters.gauge(
                "troupe.store.unreadable",
                "Gauges whose last read from the store failed, and which therefore show an old value",
                this::unreadable);
    }

    void register(StoreGauge.Id id) {
        switch (id.kind()) {
            case STORED_MAIL -> gauge(id, "troupe.stored.mail", "Stored messages that wait", "type", id.name());
            case STORED_DEAD_LETTERS ->
                gauge(id, "troupe.stored.dead.letters", "Stored messages that were given up", "type", id.name());
            case UNHOSTED_TYPES -> {} // it only finds the types of the next
            case UNHOSTED_WORK ->
                gauge(id, "troupe.stored.unhosted", "What waits for a type that no node hosts", "type", id.name());
            case OPEN_RUNS ->
                gauge(
                        id,
                        "troupe.workflow.open",
                        "Runs that have not ended",
                        "workflow",
                        id.name(),
                        "state",
                        id.state());
            case PROJECTION_LAG ->
                meters.seconds(
                        "troupe.projection.lag",
                        "Age of the next event to handle",
                        () -> value(id),
                        "projection",
                        id.name());
            case PROJECTION_STALLED ->
                gauge(id, "troupe.projection.stalled", "1 while it is stalled", "projection", id.name());
            case LIMIT_WAITING ->
                gauge(id, "troupe.limit.waiting", "Callers that wait for a permit", "limit", id.name());
        }
    }

    private void gauge(StoreGauge.Id id, String name, String description, String... tags) {
        meters.gauge(name, description, () -> value(id), tags);
    }

    private double value(StoreGauge.Id id) {
        synchronized (lock) {
            readIfOld();
            return values.getOrDefault(id, 0.0);
        }
    }

    private double unreadable() {
        synchronized (lock) {
            readIfOld();
            return unreadable;
        }
    }

    /** Reads all gauges side by side, so that a scrape waits for the store once, and only briefly. */
    private void readIfOld() {
        long start = System.nanoTime();
        if (start - readNanos < SCRAPE_NANOS) {
            return;
        }
        var reported = gauges.all().stream().filter(StoreGauge::isReportedHere).toList();
        reported.forEach(StoreGauge::read);
        values = new HashMap<>();
        unreadable = 0;
        for (StoreGauge gauge : reported) {
            StoreGauge.Reading reading = gauge.readBy(start + WAIT_NANOS);
            values.put(gauge.id(), reading.value());
            unreadable += reading.failure() == null ? 0 : 1;
        }
        readNanos = System.nanoTime();
    }
}
