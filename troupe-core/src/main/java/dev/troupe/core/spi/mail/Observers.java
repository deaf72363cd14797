package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Two observers as one. The first sees a turn start first and end last. */
record Observers(Observer first, Observer second) implements Observer {
    @Override
    public void sending(Target<?> target, Envelope envelope, ThreadContext context) {
        first.sending(target, envelope, context);
        second.sending(target, envelope, context);
    }

    @Override
    public void answering(LocalActor<?> actor, Object value) {
        first.answering(actor, value);
        second.answering(actor, value);
    }

    @Override
    public void turnStarting(Envelope envelope, ThreadContext context) {
        first.turnStarting(envelope, context);
        second.turnStarting(envelope, context);
    }

    @Override
    public void turnEnded(Envelope envelope, ThreadContext context, @Nullable Throwable crash) {
        second.turnEnded(envelope, context, crash);
        first.turnEnded(envelope, context, crash);
    }

    @Override
    public Runnable entering(Target<?> actor, @Nullable Trace trace) {
        Runnable leaveFirst = first.entering(actor, trace);
        Runnable leaveSecond = second.entering(actor, trace);
        return () -> {
            leaveSecond.run();
            leaveFirst.run();
        };
    }

    @Override
    public @Nullable Trace startTrace() {
        Trace started = first.startTrace();
        return started != null ? started : second.startTrace();
    }

    @Override
    public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
        first.crashed(actor, cause, trace);
        second.crashed(actor, cause, trace);
    }

    @Override
    public void restarted(LocalActor<?> actor) {
        first.restarted(actor);
        second.restarted(actor);
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        first.deadLetter(letter);
        second.deadLetter(letter);
    }
}
