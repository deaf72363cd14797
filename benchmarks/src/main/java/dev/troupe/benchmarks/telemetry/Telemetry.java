package dev.troupe.benchmarks.telemetry;

import static dev.troupe.benchmarks.harness.Target.NONE;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.engine.TroupeEngine;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.local.OneProcess;
import dev.troupe.telemetry.ActorLogContext;
import dev.troupe.telemetry.ActorTracing;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The messaging workloads on a system that is being watched. The peer is the same Troupe with nothing attached. */
public final class Telemetry implements Suite {
    private static final Row.Group WATCHED = new Row.Group("watched", times(0.85), NONE);

    @Override
    public String name() {
        return "telemetry";
    }

    @Override
    public List<Row> rows() {
        OneProcess.Messaging pingPong = OneProcess.WORKLOADS.getFirst();
        return Stream.concat(
                        OneProcess.WORKLOADS.stream()
                                .map(workload -> row(
                                                "watched-" + workload.name(), workload.title(), workload, Audience::new)
                                        .targets(times(0.85), NONE)
                                        .in(WATCHED)),
                        Stream.of(
                                row("log-context", "Ping-pong with the log context", pingPong, ActorLogContext::attach),
                                row(
                                        "spans-off",
                                        "Ping-pong with spans, none sampled",
                                        pingPong,
                                        system -> traced(system, Sampler.alwaysOff())),
                                row(
                                        "spans-on",
                                        "Ping-pong with spans, all recorded",
                                        pingPong,
                                        system -> traced(system, Sampler.alwaysOn()))))
                .toList();
    }

    private static AutoCloseable traced(ActorSystem system, Sampler roots) {
        var provider = SdkTracerProvider.builder()
                .setSampler(Sampler.parentBased(roots))
                .build();
        return ActorTracing.attach(
                system, OpenTelemetrySdk.builder().setTracerProvider(provider).build());
    }

    private static Row row(
            String name, String title, OneProcess.Messaging workload, Function<ActorSystem, AutoCloseable> watcher) {
        return Row.of(
                        name,
                        title,
                        Unit.PER_SECOND,
                        List.of(
                                contender("troupe", workload, watcher),
                                contender("unwatched", workload, _ -> () -> {})))
                .warmupTimes(workload.warmupFactor());
    }

    private static Contender contender(
            String name, OneProcess.Messaging workload, Function<ActorSystem, AutoCloseable> watcher) {
        return new Contender.Repeated(name, () -> {
            var system = ActorSystem.create("bench");
            var engine = new TroupeEngine(system);
            AutoCloseable watching = watcher.apply(system);
            return workload.start().apply(engine).closing(watching).closing(engine);
        });
    }
}
