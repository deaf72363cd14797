package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Order;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.step.StepPlan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Undoes steps: all of them when the run fails (W1), and one whose failure the method catches. Turn owner only. */
final class Compensation {
    // I1: once the run has failed, no undo begins while a call or another undo is open.
    // I2: no entry above `cursor` is owed an undo, and none of the first `settledCatches` caught steps is.
    private final RunTurn run;
    private final History history;
    private final Attempts attempts;
    private int cursor = Integer.MAX_VALUE;
    private int settledCatches;

    Compensation(RunTurn run, Attempts attempts) {
        this.run = run;
        this.attempts = attempts;
        history = run.history;
    }

    /** Forgets the calls from before a {@code continueAs}. */
    void reset() {
        cursor = Integer.MAX_VALUE;
        settledCatches = 0;
    }

    /** Begins to undo the run. Waits end at once, and so do attempts that are still in line. */
    void abort(Outcome.Failure failure) {
        run.emit(new RunEvent.Aborted(run.now(), failure));
        run.releaseThread();
        for (Entry entry : history.entries()) {
            DurablePid<RunMessage> child = entry.child();
            if (entry.state() == State.WAITING) {
                run.emit(new RunEvent.Dropped(run.now(), entry.index(), false));
            } else if (entry.isOpen() && child != null) {
                child.tell(Order.STOP);
            } else if (entry.isOpen()) {
                attempts.cancel(entry);
            }
        }
    }

    /** Does what can be done now for a run that is being undone. */
    void advance() {
        Replay replay = run.replay();
        if (run.movesToNewerRelease(replay)) {
            return;
        }
        attempts.resume();
        if (history.hasOpenWork()) {
            return;
        }
        Entry entry = next();
        if (entry == null) {
            run.emit(new RunEvent.Ended(run.now(), null));
            return;
        }
        boolean lost = entry.kind() == Kind.STEP && replay.call(entry.index()) == null;
        if (!run.diverges(lost ? cannotUndo(entry, replay) : null) && attempts.isEmpty()) {
            undoIfDue(entry);
        }
    }

    /**
     * Undoes the failed steps that the method means to go on without, since each may have had its effect. Returns whether
     * the method has to wait for that.
     */
    boolean holdsUp(Replay replay) {
        for (; settledCatches < replay.caught().size(); settledCatches++) {
            Entry entry = replay.caught().get(settledCatches);
            if (entry.isUndoable() && isOwed(entry)) {
                boolean goesOn = replay.call(history.entries().size()) != null
                        || replay.stop() instanceof Stop.Returned
                        || replay.stop() instanceof Stop.Continues;
                boolean undoes = goesOn || entry.undo() != Entry.Undo.NOT_BEGUN;
                if (undoes) {
                    undoIfDue(entry);
                }
                return undoes;
            }
        }
        return false;
    }

    /** Begins the next attempt of a step's undo, whatever its backoff. */
    void undoNow(Entry entry) {
        if (!attempts.has(entry) && isOwed(entry) && run.call(entry.index()) instanceof Call.Work(StepPlan<?> plan)) {
            attempts.begin(entry, plan, true);
        }
    }

    private void undoIfDue(Entry entry) {
        if (entry.kind() == Kind.STEP) {
            boolean leftOpen = entry.isAttempting() && run.host.isClosing();
            if ((entry.due() == History.NEVER || entry.due() <= run.now()) && !leftOpen && !entry.isPaused()) {
                undoNow(entry);
            }
        } else if (entry.undo() == Entry.Undo.NOT_BEGUN) {
            run.emit(new RunEvent.Began(run.now(), entry.index(), true));
            requireNonNull(entry.child()).tell(Order.REVERT);
        }
    }

    private static String cannotUndo(Entry entry, Replay replay) {
        return "The undo of \"" + entry.name() + "\" cannot be found. " + ((Stop.Stuck) replay.stop()).reason();
    }

    private @Nullable Entry next() {
        List<Entry> entries = history.entries();
        for (cursor = Math.min(cursor, entries.size() - 1); cursor >= 0; cursor--) {
            if (isOwed(entries.get(cursor))) {
                return entries.get(cursor);
            }
        }
        return null;
    }

    private boolean isOwed(Entry entry) {
        if (entry.undo() == Entry.Undo.DONE || entry.undo() == Entry.Undo.SKIPPED) {
            return false;
        } else if (entry.kind() == Kind.CHILD) {
            return entry.state() == State.COMPLETED; // any other has undone itself
        }
        Call call = run.call(entry.index());
        if (call instanceof Call.Work(StepPlan<?> plan) && !plan.hasUndo() && entry.undo() != Entry.Undo.NOT_BEGUN) {
            run.emit(new RunEvent.Skipped(run.now(), entry.index())); // a new release has removed it
            return false;
        }
        return entry.attempts() > 0
                && (call instanceof Call.Work(StepPlan<?> plan) ? plan.hasUndo() : entry.isUndoable());
    }

    /** Returns when the next undo of a failed run is due. */
    long due() {
        return attempts.isEmpty() && cursor >= 0 && cursor < history.entries().size()
                ? history.entries().get(cursor).due()
                : History.NEVER;
    }

    /** An abandoned attempt has ended. If its undo has begun, that may have come too early. */
    void straggled(String key) {
        Entry entry = history.entry(key);
        if (entry != null && (entry.undo() == Entry.Undo.RUNNING || entry.undo() == Entry.Undo.DONE)) {
            run.emit(new RunEvent.Reopened(run.now(), entry.index()));
            cursor = Math.max(cursor, entry.index());
            settledCatches = 0;
        }
    }

    /** Has the undo at which the run is stuck try again now. */
    void retry() {
        Entry entry = stuck();
        if (entry != null && (history.failure() == null || attempts.isEmpty())) {
            undoNow(entry);
        }
    }

    /** Returns whether the step's undo is skipped, now or since an earlier call. */
    boolean skip(String step) {
        Entry entry = stuck();
        if (entry != null && entry.name().equals(step)) {
            attempts.disown(entry);
            run.emit(new RunEvent.Skipped(run.now(), entry.index()));
        }
        return history.entries().stream()
                .anyMatch(other ->
                        other.undo() == Entry.Undo.SKIPPED && other.name().equals(step));
    }

    private @Nullable Entry stuck() {
        if (history.failure() != null && history.divergence() != null) {
            return next();
        }
        return history.obstacles().stream()
                .filter(entry -> !entry.isOpen())
                .findFirst()
                .orElse(null);
    }
}
