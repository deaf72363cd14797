package dev.troupe.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.DeadLetter;
import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.core.spi.trace.Trace;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Publishes a system's Micrometer meters, by type of actor. Counts are exact, and times are sampled under load. Stores,
 * clusters and workflows on the system are included, whenever they are opened. It needs {@code micrometer-core}.
 *
 * <!-- given: io.micrometer.core.instrument.MeterRegistry registry -->
 * {@snippet :
 * var system = ActorSystem.create("shop");
 * ActorMetrics.attach(system, registry);
 * }
 */
public final class ActorMetrics implements AutoCloseable {
    private record TypeMeters(
            WeightedTimer waits,
            WeightedTimer turns,
            Counter failures,
            Counter restarts,
            Map<DeadLetter.Reason, Counter> deadLetters) {}

    private final Meter meter;
    private final SystemMeters meters;
    private final BacklogCache backlogs;
    private final EventMeters events;
    private final Runnable stopListening;
    private final Meter.Listener recorder = new Recorder();
    private final Map<ActorType, TypeMeters> byType = new ConcurrentHashMap<>();

    private ActorMetrics(SystemRuntime systemRuntime, MeterRegistry registry) {
        meter = Meter.of(systemRuntime.mailContext());
        meters = new SystemMeters(registry, systemRuntime.name());
        backlogs = new BacklogCache(systemRuntime);
        events = new EventMeters(meters);
        meters.gauge(
                "troupe.liveness.problems",
                "Faults of the runtime that only a restart cures",
                () -> systemRuntime.system().livenessProblems().size());
        StoreGauges gauges = StoreGauges.of(systemRuntime);
        var stored = new StoreMeters(meters, gauges);
        stopListening = gauges.listen(id -> {
            stored.register(id);
            if (id.kind() == StoreGauge.Kind.OPEN_RUNS) {
                events.workflowRegistered(id.name());
            }
        });
    }

    /**
     * Starts to measure a system. Its meters are tagged with its name, and replace those of an earlier system of that
     * name. They keep their last values after the system has closed.
     *
     * @param registry where the meters are registered; what it throws costs a measurement, and never a message
     * @return a handle whose {@link #close} removes the meters
     */
    @SuppressWarnings("exports") // Micrometer is optional, and a caller that has a registry already reads its module
    public static ActorMetrics attach(ActorSystem system, MeterRegistry registry) {
        var metrics =
                new ActorMetrics(SystemRuntime.of(system), Objects.requireNonNull(registry, "The registry is null"));
        metrics.meter.add(metrics.recorder);
        return metrics;
    }

    /** Stops measuring, and removes the meters from the registry. */
    @Override
    public void close() {
        stopListening.run();
        meter.remove(recorder);
        meters.close();
    }

    private final class Recorder implements Meter.Listener {
        @Override
        public void found(ActorType type) {
            String[] tag = {"type", type.name()};
            long before = type.handled();
            meters.counter(
                    "troupe.messages.handled",
                    "Messages whose handler returned without stashing them",
                    () -> type.handled() - before,
                    tag);
            meters.gauge(
                    "troupe.actors",
                    "Actors that are alive",
                    () -> backlogs.of(type).getCount(),
                    tag);
            meters.gauge(
                    "troupe.mailbox.backlog",
                    "Messages that wait in mailboxes",
                    () -> backlogs.of(type).getSum(),
                    tag);
            meters.gauge(
                    "troupe.mailbox.fullest",
                    "Messages that wait in the fullest mailbox",
                    () -> Math.max(0, backlogs.of(type).getMax()),
                    tag);
            // A counter that first appears with a value of 1 shows no increase, so all of them start at 0.
            var deadLetters = new EnumMap<DeadLetter.Reason, Counter>(DeadLetter.Reason.class);
            for (DeadLetter.Reason reason : DeadLetter.Reason.values()) {
                deadLetters.put(
                        reason,
                        meters.counter(
                                "troupe.dead.letters",
                                "Messages that were not handled",
                                "type",
                                type.name(),
                                "reason",
                                reason.name().toLowerCase(Locale.ROOT)));
            }
            byType.put(
                    type,
                    new TypeMeters(
                            new WeightedTimer(
                                    meters,
                                    "troupe.mailbox.wait",
                                    "Time from entering the mailbox to the turn, sampled",
                                    type.name()),
                            new WeightedTimer(
                                    meters, "troupe.turn.duration", "Time in the handler, sampled", type.name()),
                            meters.counter("troupe.actor.failures", "Crashes", tag),
                            meters.counter("troupe.actor.restarts", "Restarts after a crash", tag),
                            deadLetters));
        }

        private TypeMeters of(ActorType type) {
            return Objects.requireNonNull(byType.get(type));
        }

        @Override
        public void waited(ActorType type, Envelope envelope, long nanos, int weight) {
            of(type).waits().record(nanos, weight);
        }

        @Override
        public void ran(ActorType type, Envelope envelope, long nanos, int weight) {
            of(type).turns().record(nanos, weight);
        }

        @Override
        public void crashed(ActorType type, LocalActor<?> actor, Throwable cause, Trace trace) {
            of(type).failures().increment();
        }

        @Override
        public void restarted(ActorType type, LocalActor<?> actor) {
            of(type).restarts().increment();
        }

        @Override
        public void deadLetter(ActorType type, DeadLetter letter) {
            Objects.requireNonNull(of(type).deadLetters().get(letter.reason())).increment();
        }

        @Override
        public void reported(MeterEvent report) {
            events.record(report);
        }
    }
}
