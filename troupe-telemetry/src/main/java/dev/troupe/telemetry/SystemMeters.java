package dev.troupe.telemetry;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Registers one system's meters, and remembers them in order to remove them. Any thread may call it. */
final class SystemMeters {
    /** From 10 µs to 10 s. Micrometer's own histogram has five times as many buckets, and none below a millisecond. */
    static final List<Duration> BUCKETS = LongStream.iterate(10_000, nanos -> nanos * 10)
            .limit(7)
            .flatMap(nanos -> LongStream.of(nanos, 3 * nanos))
            .limit(13)
            .mapToObj(Duration::ofNanos)
            .toList();

    /** Systems with the same name share meter ids. Only the system that last registered a meter may remove it. */
    private static final Map<MeterRegistry, Map<Meter.Id, Object>> OWNERS =
            Collections.synchronizedMap(new WeakHashMap<>());

    private final MeterRegistry registry;
    private final Map<Meter.Id, Object> owners;
    private final Object owner = new Object(); // not this, which would keep the registry from being collected
    private final Tags system;

    // Guarded by this.
    private final List<Meter> meters = new ArrayList<>();
    private final List<DoubleSupplier> sources = new ArrayList<>(); // Micrometer holds them weakly
    private boolean closed;

    SystemMeters(MeterRegistry registry, String systemName) {
        this.registry = registry;
        owners = OWNERS.computeIfAbsent(registry, _ -> new ConcurrentHashMap<>());
        system = Tags.of("system", systemName);
    }

    Counter counter(String name, String description, String... tags) {
        return remember(Counter.builder(name)
                .description(description)
                .tags(system.and(tags))
                .register(registry));
    }

    void counter(String name, String description, DoubleSupplier count, String... tags) {
        remember(FunctionCounter.builder(name, replaceFunction(name, tags, count), DoubleSupplier::getAsDouble)
                .description(description)
                .tags(system.and(tags))
                .register(registry));
    }

    void gauge(String name, String description, DoubleSupplier value, String... tags) {
        remember(Gauge.builder(name, replaceFunction(name, tags, value), DoubleSupplier::getAsDouble)
                .description(description)
                .tags(system.and(tags))
                .register(registry));
    }

    void seconds(String name, String description, DoubleSupplier value, String... tags) {
        remember(Gauge.builder(name, replaceFunction(name, tags, value), DoubleSupplier::getAsDouble)
                .description(description)
                .baseUnit("seconds")
                .tags(system.and(tags))
                .register(registry));
    }

    void timer(String name, String description, LongSupplier count, DoubleSupplier totalNanos, String... tags) {
        remember(FunctionTimer.builder(
                        name,
                        replaceFunction(name, tags, totalNanos),
                        _ -> count.getAsLong(),
                        DoubleSupplier::getAsDouble,
                        TimeUnit.NANOSECONDS)
                .description(description)
                .tags(system.and(tags))
                .register(registry));
    }

    Timer timer(String name, String description, String... tags) {
        return remember(Timer.builder(name)
                .description(description)
                .serviceLevelObjectives(BUCKETS.toArray(Duration[]::new))
                .tags(system.and(tags))
                .register(registry));
    }

    DistributionSummary summary(String name, String description, String unit) {
        return remember(DistributionSummary.builder(name)
                .description(description)
                .baseUnit(unit)
                .tags(system)
                .register(registry));
    }

    /** Removes any earlier meter with this id. A registry would keep that one, which reads a system that has closed. */
    private synchronized DoubleSupplier replaceFunction(String name, String[] tags, DoubleSupplier source) {
        registry.removeByPreFilterId(new Meter.Id(name, system.and(tags), null, null, Meter.Type.OTHER));
        sources.add(source);
        return source;
    }

    private synchronized <M extends Meter> M remember(M meter) {
        if (closed) {
            registry.remove(meter);
        } else {
            meters.add(meter);
            owners.put(meter.getId(), owner);
        }
        return meter;
    }

    synchronized void close() {
        closed = true;
        for (Meter meter : meters) {
            if (owners.remove(meter.getId(), owner)) {
                registry.remove(meter);
            }
        }
        meters.clear();
        sources.clear();
    }
}
