package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import org.jspecify.annotations.Nullable;

/**
 * A watch, a stop or a probe. It travels as an ask that is answered when the actor has stopped, so it keeps its place
 * among the mail, and fails when the node dies (C1), with no machinery of its own.
 */
final class ControlAsk {
    private static final Ask.Failed WITHDRAWN =
            new Ask.Failed(AskException.Reason.INTERRUPTED, false, "Withdrawn", null);

    final Packet.Intent intent;

    private volatile Runnable undo = () -> {};

    ControlAsk(Packet.Intent intent) {
        this.intent = intent;
    }

    static Ask.Failed lost(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        return new Ask.Failed(
                reason == DeadLetter.Reason.STOPPED ? AskException.Reason.STOPPED : AskException.Reason.UNREACHABLE,
                false,
                target.path() + " could not be reached",
                cause);
    }

    /** Carries it out on the node that has the actor. A probe fails if the actor is alive. */
    void apply(Target<?> target, Ask<@Nullable Object> ask) {
        Target.Watcher watcher = crash -> {
            if (crash == null) {
                ask.answer(null);
            } else {
                ask.abort(new Ask.Failed(AskException.Reason.CRASHED, true, target.path() + " crashed", crash));
            }
        };
        switch (intent) {
            case WATCH -> {
                try {
                    undo = target.watch(watcher);
                } catch (RuntimeException | Error e) { // watching starts an entity, which runs the user's byId
                    watcher.stopped(e);
                }
                if (ask.isDone()) {
                    undo.run();
                }
            }
            case STOP, POISON -> target.stop(intent == Packet.Intent.POISON, watcher);
            case PROBE, MESSAGE -> {
                if (target.isClosed()) {
                    ask.answer(null);
                } else {
                    ask.abort(new Ask.Failed(AskException.Reason.FAILED, true, "It is alive", null));
                }
            }
        }
    }

    /** Its ask has ended. */
    void ended() {
        undo.run();
    }

    /** The requester's end. */
    static final class Pending extends Ask<@Nullable Object> {
        final ControlAsk request;

        private final Target.Watcher watcher;

        Pending(ControlAsk request, Target.Watcher watcher) {
            super(null);
            this.request = request;
            this.watcher = watcher;
            setMessage(request);
        }

        void withdraw() {
            abort(WITHDRAWN);
        }

        @Override
        protected void ended() {
            request.ended();
            Failed failure = failure();
            if (failure == null || failure.reason() == AskException.Reason.STOPPED) {
                watcher.stopped(null);
            } else if (!failure.equals(WITHDRAWN)) {
                watcher.stopped(
                        failure.reason() == AskException.Reason.CRASHED ? failure.cause() : failure.exception());
            }
        }
    }
}
