package dev.troupe.core.spi;

import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The {@link StoreGauge}s of one system. The modules that own the data add them. Any thread may call it. */
public final class StoreGauges implements SystemExtension {
    private record Entry(StoreGauge gauge, BooleanSupplier closed) {}

    // Guarded by this.
    private final Map<StoreGauge.Id, Entry> entries = new LinkedHashMap<>();
    private final List<Consumer<StoreGauge.Id>> listeners = new ArrayList<>();

    private StoreGauges() {}

    /** Returns a system's gauges. */
    public static synchronized StoreGauges of(SystemRuntime systemRuntime) {
        for (SystemExtension extension : systemRuntime.extensions()) {
            if (extension instanceof StoreGauges gauges) {
                return gauges;
            }
        }
        var gauges = new StoreGauges();
        try {
            systemRuntime.attach(gauges);
        } catch (IllegalStateException _) {
            // The system is closing, so nothing more will be added.
        }
        return gauges;
    }

    /**
     * Adds a gauge, in place of any with the same id.
     *
     * @param closed says without blocking whether what it measures has been closed, which removes the gauge
     */
    public synchronized void add(StoreGauge gauge, BooleanSupplier closed) {
        if (entries.put(gauge.id(), new Entry(gauge, closed)) == null) {
            listeners.forEach(listener -> tell(listener, gauge.id()));
        }
    }

    /** Returns the gauges, oldest first. */
    public List<StoreGauge> all() {
        List<Entry> known;
        synchronized (this) {
            known = List.copyOf(entries.values());
        }
        return known.stream()
                .filter(entry -> !entry.closed().getAsBoolean())
                .map(Entry::gauge)
                .toList();
    }

    /** Tells a listener of each id, those added so far and then each new one. Returns what ends that. */
    public synchronized Runnable listen(Consumer<StoreGauge.Id> listener) {
        entries.keySet().forEach(id -> tell(listener, id));
        listeners.add(listener);
        return () -> remove(listener);
    }

    private synchronized void remove(Consumer<StoreGauge.Id> listener) {
        listeners.remove(listener);
    }

    /** A listener calls into a metrics library, whose failure must not fail a registration. */
    private static void tell(Consumer<StoreGauge.Id> listener, StoreGauge.Id id) {
        RuntimeLoop.runOnce("the registration of a gauge", () -> listener.accept(id));
    }
}
