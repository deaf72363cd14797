package dev.troupe.workflow.run;

import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage.Report;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One run's attempts in this process. It begins them, and records how they end. Turn owner only. */
final class Attempts {
    // I1: an attempt is recorded as open in the turn that pipes it, so it is stored before it can have an effect.
    private final RunTurn run;
    private final History history;
    private final Map<Entry, Attempt<?>> open = new LinkedHashMap<>();
    private final Queue<Report> abandoned = new ConcurrentLinkedQueue<>(); // any thread adds
    private boolean resumed;

    Attempts(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    /** Makes again the attempts of steps that an earlier instance left open. Only the first call does anything. */
    void resume() {
        if (resumed || run.workflow.isClosing()) {
            return;
        }
        resumed = true;
        for (Entry entry : history.isAttempting() ? history.entries() : List.<Entry>of()) {
            if (entry.isOpen() && entry.isAttempting() && !has(entry)) {
                if (run.call(entry.index()) instanceof StepPlan<?> plan) {
                    begin(entry, plan, false);
                } else {
                    run.emit(new RunEvent.Dropped(run.now(), entry.index(), false));
                }
            }
        }
    }

    /** Records another attempt of a step, or one of its undo, and launches it. */
    void begin(Entry entry, StepPlan<?> plan, boolean undo) {
        run.emit(new RunEvent.Began(run.now(), entry.index(), undo));
        launch(entry, plan);
    }

    /** Has the attempt that the entry has open begin once the turn is stored. */
    <R extends @Nullable Object> void launch(Entry entry, StepPlan<R> plan) {
        if (run.workflow.isClosing()) {
            return; // the run's next owner makes the attempt
        }
        var attempt = new Attempt<R>(run.workflow, run.ctx().self(), plan, history.key(entry), entry, abandoned);
        open.put(entry, attempt);
        attempt.pipe((TurnExtension) run.ctx());
    }

    boolean has(Entry entry) {
        return open.containsKey(entry);
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** Returns whether even the oldest attempt is in line. */
    boolean areInLine() {
        return !open.isEmpty() && open.values().iterator().next().isInLine();
    }

    /** Has an entry's attempt give up if it is still in line. */
    void withdraw(Entry entry) {
        Attempt<?> attempt = open.get(entry);
        if (attempt != null) {
            attempt.withdraw();
        }
    }

    /** Interrupts an entry's attempt, and hears no more of it. */
    void disown(Entry entry) {
        if (open.remove(entry) != null) {
            run.ctx().cancel(history.key(entry));
        }
    }

    /** Records the attempts that have ignored their timeouts as failed. */
    void giveUpAbandoned() {
        for (Report report; (report = abandoned.poll()) != null; ) {
            Entry entry = entryOf(report);
            if (entry != null) {
                disown(entry);
                report(report);
            }
        }
    }

    /** Records how an attempt ended. */
    void report(Report report) {
        Entry entry = entryOf(report);
        if (entry == null) {
            return;
        }
        open.remove(entry);
        // A shutdown may be what failed an attempt, or may have refused an undo's tell. So those stay open.
        boolean closing = run.workflow.isClosing();
        long now = run.now();
        if (report.outcome() instanceof Outcome.Value(byte[] result) && (entry.isOpen() || !closing)) {
            run.emit(new RunEvent.Done(now, entry.index(), report.took(), result));
        } else if (report.outcome() instanceof Outcome.Failure failure && failure.cancelled()) {
            run.emit(new RunEvent.Dropped(now, entry.index(), true));
        } else if (report.outcome() instanceof Outcome.Failure failure && !closing) {
            boolean last = report.retryAfter() == History.NEVER || (entry.isOpen() && history.failure() != null);
            long retryAt = last ? History.NEVER : now + report.retryAfter();
            run.emit(new RunEvent.Failed(now, entry.index(), report.took(), failure.fault(), retryAt));
        }
    }

    /** Returns null unless the report is of an attempt that is recorded as open. */
    private @Nullable Entry entryOf(Report report) {
        Entry entry = history.entry(report.key());
        return entry != null && entry.isAttempting() && entry.attempts() == report.attempt() ? entry : null;
    }
}
