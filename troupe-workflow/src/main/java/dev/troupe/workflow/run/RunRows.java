package dev.troupe.workflow.run;

import dev.troupe.workflow.RunState;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.table.RunTable;
import dev.troupe.workflow.table.TagTable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps the rows that are derived from a run's history in step with it: its own row and its tags. Turn owner only. */
final class RunRows {
    private final RunTurn run;
    private final History history;
    private @Nullable RunState state;
    private @Nullable Boolean attempting; // null if the row may say either
    private @Nullable String pinned;
    private volatile boolean listed; // its row is committed; the writer sets it

    RunRows(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    void recovered() {
        listed = true;
        state = history.state();
        attempting = RunTable.hasAttemptUnderWay(history) ? null : false; // a row of format 1 never says so
        pinned = RunTable.pinnedScope(history);
    }

    /** Writes what has changed in this turn, and returns whether the run's state has. */
    boolean update() {
        String pinnedBefore = pinned;
        pinned = RunTable.pinnedScope(history);
        RunState before = state;
        state = history.state();
        Boolean attemptingBefore = attempting;
        attempting = RunTable.hasAttemptUnderWay(history);
        boolean differs =
                state != before || !attempting.equals(attemptingBefore) || !Objects.equals(pinned, pinnedBefore);
        String workflow = run.host.workflow();
        if (before == null) {
            history.tags()
                    .forEach(tag -> run.extension()
                            .write(TagTable.add(
                                    workflow, run.id(), history.start().at(), tag)));
        }
        if (differs && listed) {
            run.extension().write(RunTable.move(workflow, run.id(), history, run.now()));
        } else if (differs) {
            run.extension().write(RunTable.put(workflow, run.id(), history, run.now()));
            run.extension().afterCommit(() -> listed = true);
        }
        return state != before;
    }
}
