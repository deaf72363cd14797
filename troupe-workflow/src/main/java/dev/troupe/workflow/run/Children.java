package dev.troupe.workflow.run;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Order;
import dev.troupe.workflow.replay.Call;

/** Starts a run's children, records how they end, and has them deleted. Turn owner only. */
final class Children {
    private final RunTurn run;
    private final History history;

    Children(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    /** Records a new child, and starts it in the same commit. */
    void start(Call.Child child) {
        String key = history.keys().key(history.entries().size());
        DurablePid<RunMessage> pid = run.ctx().entity(child.type(), key);
        run.emit(new RunEvent.Spawned(run.now(), child.name(), pid));
        pid.tell(new RunMessage.Start(child.input(), run.ctx().self(), null, null));
    }

    /** Records that a child has ended, or that a completed one has undone its steps. */
    void ended(String key, Outcome outcome) {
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

    /** Stops waiting for a child that an operator has deleted, and that can no longer be undone. */
    void deleted(String key) {
        Entry entry = history.entry(key);
        if (entry != null && entry.isOpen()) {
            ended(key, new Outcome.Failure(Fault.of("The child was deleted"), true));
        } else if (entry != null && entry.undo() != Entry.Undo.DONE) {
            run.emit(new RunEvent.Skipped(run.now(), entry.index()));
        }
    }

    /** Has every child deleted, as soon as it has ended. */
    void deleteAll() {
        for (Entry entry : history.entries()) {
            DurablePid<RunMessage> child = entry.child();
            if (child != null) {
                child.tell(Order.EXPIRE);
            }
        }
    }
}
