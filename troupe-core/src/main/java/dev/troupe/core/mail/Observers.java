package dev.troupe.core.mail;

import dev.troupe.DeadLetter;
import org.jspecify.annotations.Nullable;

/** Two observers as one. The first sees a turn start first and end last. */
record Observers(Observer first, Observer second) implements Observer {
    @Override
    public void sending(Target<?> target, Envelope envelope, Turn turn) {
        first.sending(target, envelope, turn);
        second.sending(target, envelope, turn);
    }

    @Override
    public void answering(Mailbox<?> actor, Object value) {
        first.answering(actor, value);
        second.answering(actor, value);
    }

    @Override
    public void turnStarting(Envelope envelope, Turn turn) {
        first.turnStarting(envelope, turn);
        second.turnStarting(envelope, turn);
    }

    @Override
    public void turnEnded(Envelope envelope, Turn turn, @Nullable Throwable crash) {
        second.turnEnded(envelope, turn, crash);
        first.turnEnded(envelope, turn, crash);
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
    public void crashed(Mailbox<?> actor, Throwable cause, Trace trace) {
        first.crashed(actor, cause, trace);
        second.crashed(actor, cause, trace);
    }

    @Override
    public void restarted(Mailbox<?> actor) {
        first.restarted(actor);
        second.restarted(actor);
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        first.deadLetter(letter);
        second.deadLetter(letter);
    }
}
