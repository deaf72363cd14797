package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.replay.WorkflowMethod;
import dev.troupe.workflow.step.StepHost;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the parts of one run's actor share: its history, the latest replay, and the current turn. Turn owner only. */
final class RunTurn {
    final StepHost host;
    final History history = new History();

    private final WorkflowMethod<?, ?> method;
    private @Nullable Replay replay;
    private @Nullable DurableContext<RunMessage, RunEvent, ?> ctx;
    private @Nullable TurnExtension extension;
    private long now;

    RunTurn(WorkflowMethod<?, ?> method) {
        this.method = method;
        host = method.host();
    }

    void begin(DurableContext<RunMessage, RunEvent, ?> context, TurnExtension turn) {
        ctx = context;
        extension = turn;
        now = host.now();
    }

    void end() {
        ctx = null;
        extension = null;
    }

    DurableContext<RunMessage, RunEvent, ?> ctx() {
        return requireNonNull(ctx);
    }

    TurnExtension extension() {
        return requireNonNull(extension);
    }

    String id() {
        return ctx().id();
    }

    /** Returns when the turn began. */
    long now() {
        return now;
    }

    void emit(RunEvent event) {
        ctx().emit(event);
    }

    void warn(String what, @Nullable Throwable cause) {
        host.log().warn(id(), what, cause);
    }

    /** Returns the latest replay, and makes one if there is none. */
    Replay replay() {
        if (replay == null) {
            replay = Replay.of(method, id(), history);
        }
        return replay;
    }

    /** Has the method run to its next stop. */
    void goOn() {
        if (!replay().resume()) {
            replay = null;
        }
    }

    /** Gives up the method's thread, if it has one (W4). */
    void releaseThread() {
        if (replay != null) {
            replay.releaseThread();
        }
    }

    void forgetReplay() {
        releaseThread();
        replay = null;
    }

    /** Returns where the latest replay stopped, if there is one. */
    @Nullable
    Stop stop() {
        return replay == null ? null : replay.stop();
    }

    /** Returns the call at a position, if the latest replay has come that far. */
    @Nullable
    Call call(int index) {
        return replay == null ? null : replay.call(index);
    }

    /** Records why the method cannot go on, or with null that it can, and returns whether it cannot. */
    boolean diverges(@Nullable String reason) {
        if (!Objects.equals(reason, history.divergence())) {
            emit(new RunEvent.Diverged(now, reason));
        }
        return reason != null;
    }

    /** Returns whether the method has stopped at a newer release's data, and a node with that release may take over (C5). */
    boolean movesToNewerRelease(Replay stopped) {
        return stopped.stop() instanceof Stop.Stuck(var _, Throwable cause)
                && cause != null
                && movesToNewerRelease(cause);
    }

    /** Returns whether a failure is due to a newer release's data, and a node with that release may take over. */
    boolean movesToNewerRelease(Throwable cause) {
        boolean moves = extension().offerToNewerRelease(cause);
        if (moves) {
            ctx().self().tell(new RunMessage.Wake()); // for the next owner, or for this one if there is none after all
        }
        return moves;
    }

    /**
     * Has a caller ask again, if its request holds a value that only a newer release can judge and the run is moving to one.
     * Whatever the turn answers after that is ignored.
     */
    void deferToNewerRelease(Reply<?> reply, Throwable cause) {
        if (extension().offerToNewerRelease(cause)) {
            askAgain(reply, "The run is moving to a node with a newer release", cause);
        }
    }

    /** Like {@link #deferToNewerRelease}, but the caller also asks again while no node has such a release. */
    void awaitNewerRelease(Reply<?> reply, Throwable cause) {
        var _ = extension().offerToNewerRelease(cause);
        askAgain(reply, "The run waits for a newer release: " + cause.getMessage(), cause);
    }

    private static void askAgain(Reply<?> reply, String why, Throwable cause) {
        if (reply instanceof Ask<?> ask) {
            ask.abort(AskException.Reason.STOPPED, why, cause);
        }
    }
}
