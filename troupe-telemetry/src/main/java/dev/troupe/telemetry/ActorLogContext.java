package dev.troupe.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Puts the actor's path and the trace id into SLF4J's MDC, as {@code actor} and {@code traceId}, while a handler, a
 * hook, a supervisor or piped work runs. It clears the whole MDC afterwards, since the thread goes on to run other
 * actors.
 *
 * {@snippet :
 * var system = ActorSystem.create("shop");
 * ActorLogContext.attach(system); // in Logback's pattern: [%X{actor}] [%X{traceId}]
 * }
 */
public final class ActorLogContext implements AutoCloseable {
    private static final String ACTOR = "actor";
    private static final String TRACE_ID = "traceId";

    private final MailContext mailContext;
    private final Observer filler = new Observer() {
        @Override
        public void turnStarting(Envelope envelope, ThreadContext threadContext) {
            fill(envelope.receiver(), envelope.trace(mailContext));
        }

        @Override
        public void turnEnded(Envelope envelope, ThreadContext threadContext, @Nullable Throwable crash) {
            MDC.clear();
        }

        @Override
        public Runnable entering(Target<?> actor, @Nullable Trace trace) {
            fill(actor, trace);
            return MDC::clear;
        }
    };

    private ActorLogContext(MailContext mailContext) {
        this.mailContext = mailContext;
    }

    /**
     * Starts to fill the MDC in a system's actors.
     *
     * @return a handle whose {@link #close} stops it
     */
    public static ActorLogContext attach(ActorSystem system) {
        var context = new ActorLogContext(SystemRuntime.of(system).mailContext());
        context.mailContext.observe(context.filler);
        return context;
    }

    private static void fill(Target<?> actor, @Nullable Trace trace) {
        MDC.put(ACTOR, actor.path());
        if (trace != null) {
            MDC.put(TRACE_ID, trace.id());
        }
    }

    /** Stops filling the MDC. A system that closes does not need this. */
    @Override
    public void close() {
        mailContext.unobserve(filler);
    }
}
