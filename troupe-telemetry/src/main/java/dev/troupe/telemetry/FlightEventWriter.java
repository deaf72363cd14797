package dev.troupe.telemetry;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.core.spi.trace.Trace;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Throttle;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The Flight Recorder events, and what fills them in. They name classes, and hold no message's contents. */
final class FlightEventWriter implements Observer, Meter.Listener {
    @Category("Troupe")
    @StackTrace(false)
    abstract static class SystemEvent extends Event {
        @Label("System")
        @Nullable
        String system;
    }

    abstract static class ActorEvent extends SystemEvent {
        @Label("Actor")
        @Nullable
        String path;

        @Label("Actor Type")
        @Nullable
        String type;
    }

    abstract static class TracedEvent extends ActorEvent {
        @Label("Trace Id")
        @Nullable
        String traceId;
    }

    @Name("dev.troupe.Turn")
    @Label("Turn")
    @Threshold("10 ms")
    static final class TurnEvent extends TracedEvent {
        @Label("Message Class")
        @Nullable
        Class<?> message;
    }

    @Name("dev.troupe.Crash")
    @Label("Crash")
    @Throttle("1000/s")
    static final class CrashEvent extends TracedEvent {
        @Label("Exception Class")
        @Nullable
        Class<?> cause;
    }

    @Name("dev.troupe.Restart")
    @Label("Restart")
    @Throttle("1000/s")
    static final class RestartEvent extends ActorEvent {}

    @Name("dev.troupe.DeadLetter")
    @Label("Dead Letter")
    @Throttle("1000/s")
    static final class DeadLetterEvent extends TracedEvent {
        @Label("Message Class")
        @Nullable
        Class<?> message;

        @Label("Reason")
        @Nullable
        String reason;
    }

    @Name("dev.troupe.Commit")
    @Label("Commit")
    @Throttle("1000/s")
    static final class CommitEvent extends SystemEvent {
        @Label("Turns and Tells")
        int units;

        @Label("Size")
        @DataAmount
        long bytes;

        @Label("Latency")
        @Timespan
        long latency;
    }

    @Name("dev.troupe.ShardMove")
    @Label("Shard Move")
    static final class ShardMoveEvent extends SystemEvent {
        @Label("Entity Type")
        @Nullable
        String type;

        @Label("Shard")
        int shard;
    }

    @Name("dev.troupe.RunOutcome")
    @Label("Workflow Outcome")
    @Throttle("1000/s")
    static final class RunOutcomeEvent extends SystemEvent {
        @Label("Workflow")
        @Nullable
        String workflow;

        @Label("Outcome")
        @Nullable
        String outcome;
    }

    private final String system;
    private final MailContext mailContext;

    @SuppressWarnings("ThreadLocalUsage") // two of these may watch one turn, and the value is cleared after it
    private final ThreadLocal<@Nullable TurnEvent> running = new ThreadLocal<>();

    FlightEventWriter(SystemRuntime systemRuntime) {
        system = systemRuntime.name();
        mailContext = systemRuntime.mailContext();
    }

    void start() {
        Meter.of(mailContext).add(this);
        mailContext.observe(this);
    }

    void stop() {
        mailContext.unobserve(this);
        Meter.of(mailContext).remove(this);
    }

    @Override
    public void turnStarting(Envelope envelope, ThreadContext turn) {
        var event = new TurnEvent();
        if (event.isEnabled()) {
            running.set(event);
            event.begin();
        }
    }

    @Override
    public void turnEnded(Envelope envelope, ThreadContext turn, @Nullable Throwable crash) {
        TurnEvent event = running.get();
        if (event != null) {
            running.set(null);
            event.end();
            if (event.shouldCommit()) {
                event.message = envelope.payload().getClass();
                event.traceId = envelope.trace(mailContext).id();
                commit(
                        event,
                        Meter.of(mailContext).typeOf(envelope.receiver()),
                        envelope.receiver().path());
            }
        }
    }

    @Override
    public void crashed(ActorType type, LocalActor<?> actor, Throwable cause, Trace trace) {
        var event = new CrashEvent();
        event.cause = cause.getClass();
        event.traceId = trace.id();
        commit(event, type, actor.path());
    }

    @Override
    public void restarted(ActorType type, LocalActor<?> actor) {
        commit(new RestartEvent(), type, actor.path());
    }

    @Override
    public void deadLetter(ActorType type, DeadLetter letter) {
        var event = new DeadLetterEvent();
        event.message = letter.message().getClass();
        event.reason = letter.reason().name();
        event.traceId = letter.traceId();
        commit(event, type, letter.target());
    }

    @Override
    public void reported(MeterEvent report) {
        switch (report) {
            case MeterEvent.Commit(int units, long bytes, long nanos) -> {
                var event = new CommitEvent();
                event.units = units;
                event.bytes = bytes;
                event.latency = nanos;
                commit(event);
            }
            case MeterEvent.ShardMove(String type, int shard) -> {
                var event = new ShardMoveEvent();
                event.type = type;
                event.shard = shard;
                commit(event);
            }
            case MeterEvent.RunOutcome(String workflow, String outcome) -> {
                var event = new RunOutcomeEvent();
                event.workflow = workflow;
                event.outcome = outcome;
                commit(event);
            }
        }
    }

    private void commit(ActorEvent event, ActorType type, String path) {
        event.type = type.name();
        event.path = path;
        commit(event);
    }

    private void commit(SystemEvent event) {
        event.system = system;
        event.commit();
    }
}
