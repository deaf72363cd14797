package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a run forward through its method, as far as it can go in one turn. Turn owner only. */
final class Progress {
    private static final long TURN_BYTES = 16 << 20;
    private static final int CALL_BYTES = 2000; // at most, apart from a child's input

    private final RunTurn run;
    private final History history;
    private final Attempts attempts;
    private final Compensation compensation;
    private long spentBytes; // in the current turn

    Progress(RunTurn run, Attempts attempts, Compensation compensation) {
        this.run = run;
        this.attempts = attempts;
        this.compensation = compensation;
        history = run.history;
    }

    /** Does whatever can be done now. */
    void advance() {
        spentBytes = 0;
        while (true) {
            Replay pass = run.replay();
            if (run.diverges(pass.stop() instanceof Replay.Diverged(String reason) ? reason : null)) {
                return;
            }
            attempts.resume();
            boolean heldUp = compensation.holdsUp(pass);
            if (!heldUp && !recordNewCalls(pass)) {
                run.ctx().self().tell(new RunMessage.Wake());
                return;
            }
            takeSignal();
            fireDue(pass);
            if (heldUp) {
                return;
            } else if (!pass.canGoOn()) {
                conclude(pass);
                return;
            }
            run.goOn();
        }
    }

    /** Returns false if some are left for another turn. */
    private boolean recordNewCalls(Replay pass) {
        List<Entry> entries = history.entries();
        long now = run.now();
        for (Call call; (call = pass.call(entries.size())) != null; spentBytes += CALL_BYTES) {
            if (spentBytes > TURN_BYTES) {
                return false;
            }
            switch (call) {
                case StepPlan<?> plan -> {
                    run.emit(new RunEvent.Stepped(now, plan.name(), plan.hasUndo()));
                    attempts.launch(entries.getLast(), plan);
                }
                case Call.Pause pause
                when pause.signals() == null -> run.emit(new RunEvent.Slept(now, pause.name(), now + pause.micros()));
                case Call.Pause pause -> run.emit(new RunEvent.Awaited(now, pause.name(), now + pause.micros()));
                case Call.Child child -> {
                    DurablePid<RunMessage> pid = run.ctx().entity(child.type(), history.key(entries.size()));
                    run.emit(new RunEvent.Spawned(now, child.name(), pid));
                    pid.tell(new RunMessage.Start(child.input(), run.ctx().self(), null));
                    spentBytes += child.input().length;
                }
                case Call.Change change -> run.emit(new RunEvent.Marked(now, change.name()));
            }
        }
        return true;
    }

    /** Returns the class of signals that the run now waits for under this name, if it is known. */
    @Nullable
    Values<?> awaited(String name) {
        Entry last = history.entries().isEmpty() ? null : history.entries().getLast();
        return last != null
                        && last.isOpen()
                        && last.name().equals(name)
                        && run.call(last.index()) instanceof Call.Pause pause
                ? pause.signals()
                : null;
    }

    private void takeSignal() {
        Entry wait = history.entries().isEmpty() ? null : history.entries().getLast();
        Values<?> wanted = wait == null ? null : awaited(wait.name());
        if (wait == null || wanted == null) {
            return;
        }
        for (RunEvent.Signalled signal : history.signals().unread(wait.name())) {
            if (signal.at() <= wait.due() && wanted.misfit(signal.value(), run.workflow.references()) == null) {
                run.emit(new RunEvent.Received(run.now(), wait.index(), signal.id()));
                return;
            } else if (signal.at() <= wait.due()) {
                run.workflow.warn(
                        run.ctx().id(), "leaves a signal \"" + wait.name() + "\" unread: it has another type", null);
            }
        }
    }

    private void fireDue(Replay pass) {
        for (Entry entry; (entry = history.nextDue()) != null && entry.due() <= run.now(); ) {
            if (!entry.isOpen()) {
                compensation.undoNow(entry);
            } else if (pass.call(entry.index()) instanceof StepPlan<?> plan) {
                attempts.begin(entry, plan, false);
            } else if (entry.kind() == Kind.SLEEP) {
                run.emit(new RunEvent.Done(run.now(), entry.index(), 0, null));
            } else {
                run.emit(new RunEvent.Received(run.now(), entry.index(), null));
            }
        }
    }

    private void conclude(Replay pass) {
        if (pass.stop() instanceof Replay.Threw(Throwable thrown)) {
            if (!(thrown instanceof StepFailedException)) {
                run.workflow.warn(run.ctx().id(), "failed in its method", thrown);
            }
            compensation.abort(new Outcome.Failure(Fault.of(thrown), false));
        } else if (pass.stop() instanceof Replay.Returned(byte[] result) && !history.hasOpenCalls()) {
            for (Entry entry : history.entries()) {
                if (entry.state() == State.FAILED && !pass.hasJoined(entry)) {
                    Fault fault = requireNonNull(entry.fault());
                    compensation.abort(
                            new Outcome.Failure(new Fault(entry.name(), fault.describe(), fault.causes()), false));
                    return;
                }
            }
            run.emit(new RunEvent.Ended(run.now(), result));
        }
    }

    void childEnded(String key, Outcome outcome) {
        Entry entry = history.entry(key);
        if (entry == null) {
            return;
        } else if (outcome instanceof Outcome.Value(byte[] result) && entry.isOpen()) {
            run.emit(new RunEvent.Done(run.now(), entry.index(), -1, result));
        } else if (outcome instanceof Outcome.Failure failure && entry.isOpen()) {
            run.emit(new RunEvent.Failed(run.now(), entry.index(), -1, failure.fault(), History.NEVER));
        } else if (outcome instanceof Outcome.Failure && entry.undo() == Entry.Undo.RUNNING) {
            run.emit(new RunEvent.Done(run.now(), entry.index(), -1, null));
        }
    }
}
