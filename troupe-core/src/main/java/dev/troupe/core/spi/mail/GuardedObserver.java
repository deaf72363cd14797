package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * Logs what an observer throws, and goes on. Observers call into libraries for tracing and logging, and run in the
 * middle of the runtime's own steps, where a throw would lose a message or leave an actor without a thread (G3).
 */
record GuardedObserver(Observer observer, LogLimit log) implements Observer {
    @Override
    public void sending(Target<?> target, Envelope envelope, ThreadContext context) {
        try {
            observer.sending(target, envelope, context);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public void answering(LocalActor<?> actor, Object value) {
        try {
            observer.answering(actor, value);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public void turnStarting(Envelope envelope, ThreadContext context) {
        try {
            observer.turnStarting(envelope, context);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public void turnEnded(Envelope envelope, ThreadContext context, @Nullable Throwable crash) {
        try {
            observer.turnEnded(envelope, context, crash);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public Runnable entering(Target<?> actor, @Nullable Trace trace) {
        try {
            Runnable leaving = observer.entering(actor, trace);
            return () -> leave(leaving);
        } catch (Throwable e) {
            report(e);
            return () -> {};
        }
    }

    private void leave(Runnable leaving) {
        try {
            leaving.run();
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public @Nullable Trace startTrace() {
        try {
            return observer.startTrace();
        } catch (Throwable e) {
            report(e);
            return null;
        }
    }

    @Override
    public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
        try {
            observer.crashed(actor, cause, trace);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public void restarted(LocalActor<?> actor) {
        try {
            observer.restarted(actor);
        } catch (Throwable e) {
            report(e);
        }
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        try {
            observer.deadLetter(letter);
        } catch (Throwable e) {
            report(e);
        }
    }

    private void report(Throwable failure) {
        log.error(() -> "The observer " + observer.getClass().getName() + " failed", failure);
    }
}
