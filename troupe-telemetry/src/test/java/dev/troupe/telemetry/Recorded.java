package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.ArrayDeque;
import java.util.List;

/** The OpenTelemetry SDK, and the spans that it has exported. */
final class Recorded {
    final InMemorySpanExporter exporter = InMemorySpanExporter.create();
    final OpenTelemetrySdk sdk;

    Recorded(Sampler roots) {
        sdk = OpenTelemetrySdk.builder()
                .setTracerProvider(SdkTracerProvider.builder()
                        .setSampler(Sampler.parentBased(roots))
                        .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                        .build())
                .build();
    }

    /** Runs an action in a span, as an instrumented library would, and returns the trace id. */
    String inSpan(String name, Runnable action) {
        Span span = sdk.getTracer("test").spanBuilder(name).startSpan();
        try (Scope _ = span.makeCurrent()) {
            action.run();
        } finally {
            span.end();
        }
        return span.getSpanContext().getTraceId();
    }

    /** Runs an action under a caller's span that has this state. */
    static void under(TraceState state, Runnable action) {
        SpanContext caller = SpanContext.createFromRemoteParent(
                "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331", TraceFlags.getSampled(), state);
        try (Scope _ = Span.wrap(caller).makeCurrent()) {
            action.run();
        }
    }

    List<SpanData> named(String name) {
        return exporter.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .toList();
    }

    /** Waits for the one span of this name. */
    SpanData span(String name) {
        Observed.eventually(() -> assertThat(named(name)).hasSize(1));
        return named(name).getFirst();
    }

    /** Waits until the last of these spans descends from a root through exactly the others. */
    void assertLineage(String... names) {
        SpanData last = span(names[names.length - 1]);
        Observed.eventually(() -> assertThat(lineage(last)).containsExactly(names));
    }

    List<String> lineage(SpanData last) {
        var names = new ArrayDeque<String>(List.of(last.getName()));
        for (SpanData span = last; span.getParentSpanContext().isValid(); names.addFirst(span.getName())) {
            String parent = span.getTraceId() + span.getParentSpanId();
            span = exporter.getFinishedSpanItems().stream()
                    .filter(other -> parent.equals(other.getTraceId() + other.getSpanId()))
                    .findAny()
                    .orElseThrow(() -> new AssertionError("No parent above " + names));
        }
        return List.copyOf(names);
    }
}
