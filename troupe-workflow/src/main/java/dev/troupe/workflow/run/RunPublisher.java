package dev.troupe.workflow.run;

import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.table.StreamTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
        List<Publication> values = replay.takePublished();
        long offset = history.lastOffset();
        for (Publication value : values) {
            run.extension().write(StreamTable.value(run.host.workflow(), run.id(), ++offset, null, value));
        }
        if (!values.isEmpty()) {
            run.emit(new RunEvent.Published(run.now(), offset, -1, replay.segment()));
        }
    }

    /** Stores a value from an attempt of this step, or with none, from one of several that are running. */
    void publish(@Nullable Entry step, Publication value) {
        long offset = history.lastOffset() + 1;
        String name = step == null ? null : step.name();
        run.extension().write(StreamTable.value(run.host.workflow(), run.id(), offset, name, value));
        run.emit(new RunEvent.Published(run.now(), offset, step == null ? -1 : step.index(), -1));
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
