package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurableContext;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the parts of one run share: its record, the latest pass of its method, and the turn in hand. Turn owner only. */
final class RunTurn {
    final Registration<?, ?> workflow;
    final History history = new History();

    private @Nullable Replay replay;
    private @Nullable DurableContext<RunMessage, RunEvent, ?> ctx;
    private long now;

    RunTurn(Registration<?, ?> workflow) {
        this.workflow = workflow;
    }

    void begin(DurableContext<RunMessage, RunEvent, ?> turn) {
        ctx = turn;
        now = workflow.now();
    }

    void end() {
        ctx = null;
    }

    DurableContext<RunMessage, RunEvent, ?> ctx() {
        return requireNonNull(ctx);
    }

    /** Returns when the turn began. */
    long now() {
        return now;
    }

    void emit(RunEvent event) {
        ctx().emit(event);
    }

    /** Returns the latest pass, and makes one if there is none. */
    Replay replay() {
        if (replay == null) {
            replay = Replay.of(workflow, ctx().id(), history);
        }
        return replay;
    }

    /** Runs the method to its next stop. */
    void goOn() {
        if (!replay().resume()) {
            replay = null;
        }
    }

    /** Gives up the method's thread, if it has one (W4). */
    void rest() {
        if (replay != null) {
            replay.rest();
        }
    }

    void forgetReplay() {
        rest();
        replay = null;
    }

    /** Returns the call at a position, if the latest pass has come that far. */
    @Nullable
    Call call(int index) {
        return replay == null ? null : replay.call(index);
    }

    /** Records how the method differs from the record, or with null that it matches, and returns whether it differs. */
    boolean diverges(@Nullable String reason) {
        if (!Objects.equals(reason, history.divergence())) {
            emit(new RunEvent.Diverged(now, reason));
        }
        return reason != null;
    }
}
