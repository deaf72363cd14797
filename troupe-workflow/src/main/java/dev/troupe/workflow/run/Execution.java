package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Compaction;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunKeys;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.step.StepPlan;
import org.jspecify.annotations.Nullable;

/** Takes a run forward through its method, as far as it can go in one turn. Turn owner only. */
final class Execution {
    private static final long TURN_BYTES = 16 << 20;
    private static final int CALL_BYTES = 2000; // at most, apart from a child's input

    private final RunTurn run;
    private final History history;
    private final Attempts attempts;
    private final Compensation compensation;
    private final Waits waits;
    private final Children children;
    private final RunPublisher publisher;
    private long spentBytes; // in the current turn

    Execution(
            RunTurn run,
            Attempts attempts,
            Compensation compensation,
            Waits waits,
            Children children,
            RunPublisher publisher) {
        this.run = run;
        this.attempts = attempts;
        this.compensation = compensation;
        this.waits = waits;
        this.children = children;
        this.publisher = publisher;
        history = run.history;
    }

    /** Does whatever can be done now. */
    void advance() {
        spentBytes = 0;
        while (true) {
            Replay replay = run.replay();
            if (run.movesToNewerRelease(replay)
                    || run.diverges(replay.stop() instanceof Stop.Stuck stuck ? stuck.reason() : null)) {
                return;
            }
            attempts.resume();
            spentBytes += replay.published().bytes() + CALL_BYTES;
            publisher.publishFrom(replay);
            boolean heldUp = compensation.holdsUp(replay);
            if (!heldUp && !recordNewCalls(replay)) {
                run.ctx().self().tell(new RunMessage.Wake());
                return;
            }
            if (waits.movesForUnreadSignal(replay.stop())) {
                return;
            }
            waits.takeSignal(replay.stop());
            fireDue(replay);
            if (heldUp) {
                return;
            }
            waits.chooseFirst(replay.stop());
            if (!replay.canGoOn()) {
                conclude(replay);
                return;
            }
            run.goOn();
        }
    }

    /** Returns false if the turn is full, and the rest is left for another. */
    private boolean recordNewCalls(Replay replay) {
        long now = run.now();
        for (Call call;
                spentBytes <= TURN_BYTES
                        && (call = replay.call(history.entries().size())) != null;
                spentBytes += CALL_BYTES) {
            switch (call) {
                case Call.Work(StepPlan<?> plan) -> attempts.beginFirst(plan);
                case Call.Sleep sleep -> run.emit(new RunEvent.Slept(now, sleep.name(), sleep.due(now)));
                case Call.Listen listen -> run.emit(new RunEvent.Awaited(now, listen.name(), listen.due(now)));
                case Call.Child child -> {
                    children.start(child);
                    spentBytes += child.input().length;
                }
                case Call.Marker(String name, boolean optional) ->
                    run.emit(optional ? new RunEvent.Marked(now, name) : new RunEvent.Branched(now, name));
            }
        }
        return spentBytes <= TURN_BYTES;
    }

    private void fireDue(Replay replay) {
        for (Entry entry; (entry = history.nextDue()) != null && entry.due() <= run.now(); ) {
            if (!entry.isOpen()) {
                compensation.undoNow(entry);
            } else if (replay.call(entry.index()) instanceof Call.Work(StepPlan<?> plan)) {
                attempts.begin(entry, plan, false);
            } else if (entry.kind() == Kind.SLEEP) {
                run.emit(new RunEvent.Done(run.now(), entry.index(), 0, null));
            } else {
                run.emit(new RunEvent.Received(run.now(), entry.index(), null));
            }
        }
    }

    /** Starts the next attempt of each step at which the run is stuck. */
    void retrySteps() {
        for (Entry entry : history.obstacles()) {
            if (entry.isOpen() && run.replay().call(entry.index()) instanceof Call.Work(StepPlan<?> plan)) {
                attempts.begin(entry, plan, false);
            }
        }
    }

    private void conclude(Replay replay) {
        switch (replay.stop()) {
            case Stop.Threw(Throwable thrown) -> {
                if (!(thrown instanceof StepFailedException)) {
                    run.warn("failed in its method", thrown);
                }
                compensation.abort(new Outcome.Failure(Fault.of(thrown), false));
            }
            case Stop.Returned(byte[] result) when !history.hasOpenWork() -> complete(replay, result);
            case Stop.Continues(byte[] input) -> continueAs(input);
            default -> {}
        }
    }

    private void complete(Replay replay, byte @Nullable [] result) {
        for (Entry entry : history.entries()) {
            if (entry.state() == State.FAILED && !replay.hasJoined(entry.index())) {
                Fault fault = requireNonNull(entry.fault());
                compensation.abort(
                        new Outcome.Failure(new Fault(entry.name(), fault.describe(), fault.causes()), false));
                return;
            }
        }
        waits.dropOpen();
        run.emit(new RunEvent.Ended(run.now(), result));
    }

    /** The method starts again in another turn, so that one which only ever continues still hears a cancel. */
    private void continueAs(byte[] input) {
        children.deleteAll();
        TransactionRows.beforeContinuing(run);
        RunKeys keys = RunKeys.create(run.host.randomId(), history.parent() == null ? null : run.id());
        run.emit(new RunEvent.Continued(run.now(), keys.token(), input, keys.scoped()));
        Compaction.ofContinued(history).ifPresent(run.extension()::replaceEvents);
        run.forgetReplay();
        compensation.reset();
        run.ctx().self().tell(new RunMessage.Wake());
    }
}
