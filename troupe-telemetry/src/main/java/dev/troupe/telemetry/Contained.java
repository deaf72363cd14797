package dev.troupe.telemetry;

import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Observer;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.Trace;
import dev.troupe.core.mail.Turn;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Stands between the runtime and an observer of sends and turns that calls into a library. Whatever the library throws
 * costs a span or a log entry, and never a message.
 */
final class Contained implements Observer {
    private static final Logger log = LoggerFactory.getLogger(Contained.class);

    private final Observer observer;
    private final AtomicBoolean failedBefore = new AtomicBoolean();

    Contained(Observer observer) {
        this.observer = observer;
    }

    @Override
    public void sending(Target<?> target, Envelope envelope, Turn turn) {
        try {
            observer.sending(target, envelope, turn);
        } catch (Throwable failure) {
            report(failure);
        }
    }

    @Override
    public void turnStarting(Envelope envelope, Turn turn) {
        try {
            observer.turnStarting(envelope, turn);
        } catch (Throwable failure) {
            report(failure);
        }
    }

    @Override
    public void turnEnded(Envelope envelope, Turn turn, @Nullable Throwable crash) {
        try {
            observer.turnEnded(envelope, turn, crash);
        } catch (Throwable failure) {
            report(failure);
        }
    }

    @Override
    public Runnable entering(Target<?> actor, @Nullable Trace trace) {
        try {
            Runnable leaving = observer.entering(actor, trace);
            return () -> leave(leaving);
        } catch (Throwable failure) {
            report(failure);
            return () -> {};
        }
    }

    private void leave(Runnable leaving) {
        try {
            leaving.run();
        } catch (Throwable failure) {
            report(failure);
        }
    }

    @Override
    public @Nullable Trace startTrace() {
        try {
            return observer.startTrace();
        } catch (Throwable failure) {
            report(failure);
            return null;
        }
    }

    private void report(Throwable failure) {
        log.atLevel(failedBefore.getAndSet(true) ? Level.DEBUG : Level.ERROR)
                .setCause(failure)
                .log("Telemetry could not be recorded. Further such failures are logged at debug level.");
    }
}
