package dev.troupe.workflow.run;

import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.table.StreamTable;
import java.util.List;

/**
 * Stores what a run publishes. The values go to the {@link StreamTable}, and the history gets only the last offset, so they
 * are never loaded with the run. Turn owner only.
 */
final class RunPublisher {
    private final RunTurn run;
    private final History history;

    RunPublisher(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    /** Stores what the method has published since its last stop, unless an earlier replay has. */
    void publishFrom(Replay replay) {
        List<Publication> values = replay.published().take();
        long offset = history.lastOffset();
        for (Publication value : values) {
            run.extension().write(StreamTable.value(run.host.workflow(), run.id(), ++offset, null, value));
        }
        if (!values.isEmpty()) {
            run.emit(new RunEvent.Published(
                    run.now(), offset, -1, replay.published().mark()));
        }
    }

    /** Stores a value from an attempt of this step. */
    void publish(Entry step, Publication value) {
        long offset = history.lastOffset() + 1;
        run.extension().write(StreamTable.value(run.host.workflow(), run.id(), offset, step.name(), value));
        run.emit(new RunEvent.Published(run.now(), offset, step.index(), null));
    }

    /** Withdraws what a step's last attempt has published, if anything. */
    void withdraw(Entry step) {
        if (step.firstOffset() > 0) {
            long offset = history.lastOffset() + 1;
            run.extension()
                    .write(StreamTable.withdrawal(
                            run.host.workflow(), run.id(), offset, step.name(), step.firstOffset()));
            run.emit(new RunEvent.Withdrew(run.now(), offset, step.index()));
        }
    }
}
