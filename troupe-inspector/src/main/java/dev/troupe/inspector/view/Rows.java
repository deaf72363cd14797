package dev.troupe.inspector.view;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.inspector.watch.CrashLog;
import org.jspecify.annotations.Nullable;

/** The rows that several views show. Instants are milliseconds since 1970. */
final class Rows {
    private Rows() {}

    enum State {
        IDLE,
        RUNNING,
        WAITING,
        BACKING_OFF,
        STOPPING,
        STOPPED
    }

    record Actor(
            String path,
            String type,
            State state,
            int backlog,
            int capacity,
            @Nullable String waitsFor) {
        static Actor of(LocalActor<?> actor) {
            Wait wait = actor.waitingOn();
            return new Actor(
                    DisplayText.clip(actor.path()),
                    DisplayText.type(actor.typeKey()),
                    stateOf(actor),
                    Math.max(0, actor.backlog()),
                    actor.capacity(),
                    wait == null ? null : DisplayText.clip(wait.describe()));
        }

        private static State stateOf(LocalActor<?> actor) {
            if (actor.isClosed()) {
                return actor.isRetired() ? State.STOPPED : State.STOPPING;
            } else if (actor.waitingOn() != null) {
                return State.WAITING;
            } else if (actor.isSuspended()) {
                return State.BACKING_OFF;
            }
            return actor.isIdle() ? State.IDLE : State.RUNNING;
        }
    }

    record Message(String type, @Nullable String contents) {
        static final Message UNDECODABLE = new Message("(undecodable)", null);
    }

    record Turn(
            double at,
            String path,
            Message message,
            @Nullable String traceId,
            @Nullable Long mailboxNanos,
            long turnNanos,
            boolean running) {}

    record Crash(long id, long kind, long at, String path, String traceId, String text) {
        static Crash of(CrashLog.Crash crash, ContentPolicy contents) {
            return new Crash(
                    crash.id(),
                    crash.kind(),
                    crash.at().toEpochMilli(),
                    DisplayText.clip(crash.path()),
                    crash.trace().id(),
                    contents.summary(crash.cause()));
        }
    }

    record Letter(
            long at,
            DeadLetter.Reason reason,
            String target,
            Message message,
            String traceId,
            @Nullable String cause) {
        static Letter of(DeadLetter letter, ContentPolicy contents) {
            Throwable cause = letter.cause();
            return new Letter(
                    letter.at().toEpochMilli(),
                    letter.reason(),
                    DisplayText.clip(letter.target()),
                    contents.message(letter.message()),
                    letter.traceId(),
                    cause == null ? null : contents.summary(cause));
        }
    }
}
