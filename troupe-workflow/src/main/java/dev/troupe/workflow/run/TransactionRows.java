package dev.troupe.workflow.run;

import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.Stop;
import dev.troupe.workflow.step.StepPlan;
import dev.troupe.workflow.step.StepResults;
import dev.troupe.workflow.table.DeletedRunTable;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes the rows that a run's transactional steps have left in the application's databases. Only the method knows those
 * databases, so they are found by a replay. Turn owner only.
 */
final class TransactionRows {
    private TransactionRows() {}

    /** Drops the results of the calls that {@code continueAs} is about to forget, once that is stored. */
    static void beforeContinuing(RunTurn run) {
        List<StepResults.Row> rows = run.history.hasTransactions() ? of(run) : List.of();
        if (!rows.isEmpty()) {
            String id = run.id();
            String token = run.history.start().token();
            run.extension()
                    .afterCommit(() -> run.host
                            .mailContext()
                            .fork(() -> run.host.stepResults().forget(id, token, rows)));
        }
    }

    /** Deletes all of the rows, or throws. It blocks on those databases. */
    static void beforeDeleting(RunTurn run) {
        History history = run.history;
        if (history.hasTransactions()) {
            List<StepResults.Row> rows = of(run);
            boolean complete = !rows.isEmpty() && !history.hasContinued() && !(run.stop() instanceof Stop.Stuck);
            String token = history.start().token();
            if (!run.host.stepResults().erase(run.id(), token, rows, complete)) {
                run.extension().write(DeletedRunTable.add(run.now(), token));
            }
        }
    }

    private static List<StepResults.Row> of(RunTurn run) {
        Replay replay = run.replay();
        List<StepResults.Row> rows = new ArrayList<>();
        for (Entry entry : run.history.entries()) {
            if (replay.call(entry.index()) instanceof Call.Work(StepPlan<?> plan) && plan.isTransaction()) {
                boolean undisputed = entry.attempts() == 1 && entry.state() == State.COMPLETED;
                rows.add(new StepResults.Row(plan, run.history.key(entry), !undisputed));
            }
        }
        return rows;
    }
}
