package dev.troupe.telemetry;

import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.trace.Trace;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.TraceStateBuilder;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an envelope's {@link Trace} and OpenTelemetry's current span in step. A turn's span becomes its envelope's
 * trace, so whatever the turn sends, stores or sets a timer for has that span as its parent with no further help.
 */
final class SpanObserver implements Observer {
    private static final AttributeKey<String> PATH = AttributeKey.stringKey("troupe.actor.path");
    private static final AttributeKey<String> TYPE = AttributeKey.stringKey("troupe.actor.type");
    private static final AttributeKey<String> MESSAGE = AttributeKey.stringKey("troupe.message.type");
    private static final AttributeKey<String> ERROR = AttributeKey.stringKey("error.type");
    private static final AttributeKey<String> EXCEPTION = AttributeKey.stringKey("exception.type");
    private static final AttributeKey<String> STACK_TRACE = AttributeKey.stringKey("exception.stacktrace");

    private record Open(Span span, Scope scope) {}

    /** A class of messages, and the name of its turns in each type of actor. */
    private record Naming(String message, Map<ActorType, String> spans) {
        String spanIn(ActorType type) {
            return spans.computeIfAbsent(type, _ -> shorten(type.name()) + " " + shorten(message));
        }

        /** Drops a class's package and enclosing classes. An entity type's name may have dots, but has no such shape. */
        private static String shorten(String name) {
            return name.replaceFirst("^([a-z][\\w]*\\.)*(\\p{Lu}\\w*\\$(?!Lambda|\\d))*(?=\\p{Lu})", "");
        }
    }

    private final Tracer tracer;
    private final Meter meter;

    @SuppressWarnings("ThreadLocalUsage") // two of these may watch one turn, and the value is cleared after it
    private final ThreadLocal<@Nullable Open> open = new ThreadLocal<>();

    private final Map<Class<?>, Naming> names = new ConcurrentHashMap<>();

    SpanObserver(Tracer tracer, Meter meter) {
        this.tracer = tracer;
        this.meter = meter;
    }

    @Override
    public void sending(Target<?> target, Envelope envelope, ThreadContext turn) {
        Trace current = traceOf(Span.current());
        Trace own = envelope.traceIfAny();
        if (current != null && (own == null || (own.high() == current.high() && own.low() == current.low()))) {
            envelope.setTrace(current);
        }
    }

    @Override
    public @Nullable Trace startTrace() {
        Trace current = traceOf(Span.current());
        return current != null ? current : traceOf(entry(SpanContext.getInvalid()));
    }

    /** Makes a root span with no length, so that the sampler decides on a trace that has no turn yet. */
    private Span entry(SpanContext link) {
        Span span = tracer.spanBuilder("send")
                .setSpanKind(SpanKind.PRODUCER)
                .addLink(link)
                .setNoParent()
                .startSpan();
        span.end();
        return span;
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // turnEnded closes the scope
    public void turnStarting(Envelope envelope, ThreadContext turn) {
        ActorType type = meter.typeOf(envelope.receiver());
        Naming naming = names.computeIfAbsent(
                envelope.payload().getClass(),
                message -> new Naming(ActorType.nameOf(message), new ConcurrentHashMap<>()));
        Span span = tracer.spanBuilder(naming.spanIn(type))
                .setSpanKind(SpanKind.CONSUMER)
                .setParent(contextOf(envelope.traceIfAny()))
                .startSpan();
        if (span.isRecording()) {
            span.setAttribute(PATH, envelope.receiver().path())
                    .setAttribute(TYPE, type.name())
                    .setAttribute(MESSAGE, naming.message());
        }
        Trace trace = traceOf(span);
        if (trace != null) {
            envelope.setTrace(trace);
        }
        open.set(new Open(span, Context.root().with(span).makeCurrent()));
    }

    @Override
    public void turnEnded(Envelope envelope, ThreadContext turn, @Nullable Throwable crash) {
        Open ended = open.get();
        if (ended != null) {
            open.set(null);
            ended.scope().close();
            if (crash != null && ended.span().isRecording()) {
                fail(ended.span(), crash);
            }
            ended.span().end();
        }
    }

    /** Leaves out the exception's message, which may quote the actor's. The log has it, under the same trace id. */
    private static void fail(Span span, Throwable crash) {
        span.setStatus(StatusCode.ERROR).setAttribute(ERROR, crash.getClass().getName());
        try {
            span.addEvent(
                    "exception",
                    Attributes.of(EXCEPTION, crash.getClass().getName(), STACK_TRACE, Redacted.stackTrace(crash)));
        } catch (Throwable unprintable) {
            // An exception's methods are user code. The span has its class, and the log says that it cannot be printed.
        }
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // the caller runs the result
    public Runnable entering(Target<?> actor, @Nullable Trace trace) {
        return contextOf(trace).makeCurrent()::close;
    }

    private Context contextOf(@Nullable Trace trace) {
        if (trace == null) {
            return Context.root();
        } else if (trace.span() != 0) {
            return Context.root().with(Span.wrap(spanContext(trace, trace.span(), trace.sampled())));
        }
        // A span takes its trace id from its parent and from nowhere else, so a bare id needs a stand-in for one.
        boolean sampled = entry(spanContext(trace, trace.low() | 1, false))
                .getSpanContext()
                .isSampled();
        return Context.root().with(Span.wrap(spanContext(trace, trace.low() | 1, sampled)));
    }

    private static SpanContext spanContext(Trace trace, long span, boolean sampled) {
        return SpanContext.createFromRemoteParent(
                TraceId.fromLongs(trace.high(), trace.low()),
                SpanId.fromLong(span),
                sampled ? TraceFlags.getSampled() : TraceFlags.getDefault(),
                stateOf(trace.state()));
    }

    private static @Nullable Trace traceOf(Span span) {
        SpanContext context = span.getSpanContext();
        return context.isValid()
                ? new Trace(
                        HexFormat.fromHexDigitsToLong(context.getTraceId(), 0, 16),
                        HexFormat.fromHexDigitsToLong(context.getTraceId(), 16, 32),
                        HexFormat.fromHexDigitsToLong(context.getSpanId()),
                        context.isSampled(),
                        textOf(context.getTraceState()))
                : null;
    }

    private static TraceState stateOf(String text) {
        if (text.isEmpty()) {
            return TraceState.getDefault();
        }
        TraceStateBuilder state = TraceState.builder();
        for (String entry : List.of(text.split(",")).reversed()) { // each one is put in front
            int equals = entry.indexOf('=');
            state.put(entry.substring(0, equals), entry.substring(equals + 1));
        }
        return state.build();
    }

    /** Returns the entries that fit, latest first. */
    private static String textOf(TraceState state) {
        if (state.isEmpty()) {
            return "";
        }
        var text = new StringJoiner(",");
        state.forEach((key, value) -> {
            if (text.length() + key.length() + value.length() + 2 <= Trace.LONGEST_STATE) {
                text.add(key + "=" + value);
            }
        });
        return text.toString();
    }
}
