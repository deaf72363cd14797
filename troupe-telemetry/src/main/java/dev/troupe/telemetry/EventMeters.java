package dev.troupe.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The meters of stores, clusters and workflows. Each is registered when there is first something to event. */
final class EventMeters {
    private record Commits(Timer duration, DistributionSummary units, DistributionSummary bytes) {}

    private final SystemMeters meters;

    // Guarded by this.
    private final Map<String, Counter> shardMoves = new HashMap<>();
    private final Map<String, Map<String, Counter>> runs = new HashMap<>();
    private @Nullable Commits commits;

    EventMeters(SystemMeters meters) {
        this.meters = meters;
    }

    synchronized void record(MeterEvent event) {
        switch (event) {
            case MeterEvent.Commit(int units, long bytes, long nanos) -> {
                Commits commit = commits();
                commit.duration().record(nanos, NANOSECONDS);
                commit.units().record(units);
                commit.bytes().record((double) bytes);
            }
            case MeterEvent.ShardMove(String type, int _) ->
                bounded(
                                shardMoves,
                                type,
                                name -> meters.counter(
                                        "troupe.shard.moves",
                                        "Shards that this node took over from another",
                                        "type",
                                        name))
                        .increment();
            case MeterEvent.RunOutcome(String workflow, String outcome) ->
                Objects.requireNonNull(bounded(runs, workflow, this::outcomes).get(outcome), outcome)
                        .increment();
        }
    }

    /** Starts a workflow's counters at 0. One that first appeared at 1 would show no increase. */
    synchronized void workflowRegistered(String workflow) {
        var _ = bounded(runs, workflow, this::outcomes);
    }

    private Commits commits() {
        if (commits == null) {
            commits = new Commits(
                    meters.timer("troupe.commit.duration", "Time to store one batch"),
                    meters.summary("troupe.commit.size", "Turns and stored tells in one batch", "turns"),
                    meters.summary("troupe.commit.volume", "Approximate size of one batch", "bytes"));
        }
        return commits;
    }

    private Map<String, Counter> outcomes(String workflow) {
        return Stream.of("completed", "failed", "cancelled", "stuck")
                .collect(Collectors.toMap(
                        outcome -> outcome,
                        outcome -> meters.counter(
                                "troupe.workflow.runs",
                                "Runs that came to an outcome",
                                "workflow",
                                workflow,
                                "outcome",
                                outcome)));
    }

    private static <M> M bounded(Map<String, M> byName, String name, Function<String, M> register) {
        boolean fits = byName.size() < Meter.MOST_TYPES || byName.containsKey(name);
        return byName.computeIfAbsent(fits ? name : Meter.OTHER, register);
    }
}
