package dev.troupe.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.metrics.Meter;
import io.opentelemetry.api.OpenTelemetry;
import java.util.Objects;

/**
 * Makes an OpenTelemetry span of each turn, under the span that was current where its message was sent. That parent
 * travels wherever the trace id does (<a href="{@docRoot}/index.html#G9">G9</a>). The span is current in the handler,
 * so instrumented clients continue it. It needs {@code opentelemetry-api}.
 *
 * <!-- given: io.opentelemetry.api.OpenTelemetry openTelemetry -->
 * {@snippet :
 * var system = ActorSystem.create("shop");
 * ActorTracing.attach(system, openTelemetry);
 * }
 */
public final class ActorTracing implements AutoCloseable {
    private final MailContext mailContext;
    private final Observer spans;

    private ActorTracing(MailContext mailContext, Observer spans) {
        this.mailContext = mailContext;
        this.spans = spans;
    }

    /**
     * Starts to trace a system. In a cluster, call it on every node.
     *
     * @param openTelemetry whose sampler decides which traces are recorded
     * @return a handle whose {@link #close} stops the tracing
     */
    @SuppressWarnings("exports") // OpenTelemetry is optional, and a caller that has one already reads its module
    public static ActorTracing attach(ActorSystem system, OpenTelemetry openTelemetry) {
        Objects.requireNonNull(openTelemetry, "The OpenTelemetry is null");
        MailContext mailContext = SystemRuntime.of(system).mailContext();
        var spans = new SpanObserver(openTelemetry.getTracer("dev.troupe"), Meter.of(mailContext));
        mailContext.observe(spans);
        return new ActorTracing(mailContext, spans);
    }

    /** Stops tracing. Turns that are running still end their spans. A system that closes does not need this. */
    @Override
    public void close() {
        mailContext.unobserve(spans);
    }
}
