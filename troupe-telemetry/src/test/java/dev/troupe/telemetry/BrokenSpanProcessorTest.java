package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Pid;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import org.junit.jupiter.api.Test;

/** A span processor is user code on an actor's thread, and its failure costs a span but never a message. */
class BrokenSpanProcessorTest extends Observed {
    private record Broken(boolean atStart) implements SpanProcessor {
        @Override
        public void onStart(Context parent, ReadWriteSpan span) {
            throw new IllegalStateException("a planned failure at the start");
        }

        @Override
        public boolean isStartRequired() {
            return atStart;
        }

        @Override
        public void onEnd(ReadableSpan span) {
            throw new IllegalStateException("a planned failure at the end");
        }

        @Override
        public boolean isEndRequired() {
            return true;
        }
    }

    @Test
    void actorsGoOnWhenNoSpanCanStart() {
        assertActorsWorkWith(new Broken(true));
    }

    @Test
    void actorsGoOnWhenNoSpanCanEnd() {
        assertActorsWorkWith(new Broken(false));
    }

    private void assertActorsWorkWith(SpanProcessor processor) {
        var provider = SdkTracerProvider.builder().addSpanProcessor(processor).build();
        ActorTracing.attach(
                system, OpenTelemetrySdk.builder().setTracerProvider(provider).build());
        Pid<Job> worker = system.spawn(Worker::new);

        assertThat(in(worker, _ -> "first")).isEqualTo("first");
        worker.tell(new Crash());
        assertThat(in(worker, _ -> "restarted")).isEqualTo("restarted");
        assertThat(system.deadLetters().count()).isEqualTo(1);
    }
}
