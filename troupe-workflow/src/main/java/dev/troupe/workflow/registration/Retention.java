package dev.troupe.workflow.registration;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Reads;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.table.RunTable;
import java.util.List;

/**
 * Finds the ended runs that are past their retention, and has them delete themselves. It goes by the table and not by
 * timers, so a new setting reaches runs that ended before it. Each node sweeps, and a run that is asked twice goes once.
 */
record Retention(Registration<?, ?> workflow, Reads reads, long keptMicros) {
    private static final long SHORTEST_PAUSE_MICROS = 10_000;
    private static final long LONGEST_PAUSE_MICROS = 600_000_000;

    /** Sweeps now, on a thread of its own, and then at intervals until the store closes. */
    void start() {
        if (!workflow.host().isClosing()) {
            workflow.host().mailContext().fork(this::sweep);
        }
    }

    private void sweep() {
        try {
            long endedBy = workflow.host().now() - keptMicros;
            for (RunState state : RunState.values()) {
                if (state.isEnded()) {
                    sweep(state, endedBy);
                }
            }
        } catch (StoreException _) {
            // The store logs its outages, and the next sweep finds the same runs.
        } finally {
            long pause = Math.clamp(keptMicros / 10, SHORTEST_PAUSE_MICROS, LONGEST_PAUSE_MICROS);
            if (!workflow.host().isClosing()) {
                var _ = workflow.host().mailContext().scheduler().clock().schedule(pause * 1000, this::start);
            }
        }
    }

    private void sweep(RunState state, long endedBy) {
        List<RunSummary> page = RunTable.expired(reads, workflow.name(), state, endedBy, null);
        for (;
                !page.isEmpty() && !workflow.host().isClosing();
                page = RunTable.expired(reads, workflow.name(), state, endedBy, page.getLast())) {
            for (RunSummary run : page.subList(0, page.size() - 1)) {
                var _ = pid(run).askAsync(
                                (Reply<Answer> reply) -> new RunMessage.Purge(endedBy, reply),
                                workflow.host().mailContext().limits().ask());
            }
            awaitPurge(page.getLast(), endedBy);
        }
    }

    /** Waiting for one run of each page keeps the sweep from running ahead of the store. */
    private void awaitPurge(RunSummary run, long endedBy) {
        try {
            var _ = pid(run).<Answer>ask(reply -> new RunMessage.Purge(endedBy, reply));
        } catch (AskException e) {
            workflow.host().log().warn(run.id(), "is past its retention, and could not be deleted yet", e);
        }
    }

    private DurablePid<RunMessage> pid(RunSummary run) {
        return workflow.host().run(run.id());
    }
}
