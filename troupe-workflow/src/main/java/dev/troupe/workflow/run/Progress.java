package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.entity.Riders;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Order;
import dev.troupe.workflow.history.RunMessage.Report;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes a run as far as it can go in one turn: forward through its method, or backward through its undos (W1). */
final class Progress {
    // I1: an attempt is recorded as open in the turn that pipes it, so it is stored before it can have an effect.
    // I2: no undo begins while a call is open.
    // I3: no entry above `undoCursor` is owed an undo.
    private static final long TURN_BYTES = 16 << 20;
    private static final int CALL_BYTES = 2000; // at most, apart from a child's input

    private final Registration<?, ?> workflow;
    private final History history;
    private final Map<Entry, Attempt<?>> attempts = new LinkedHashMap<>();
    private @Nullable Replay replay;
    private boolean resumed; // the attempts that an earlier instance left open have been made again
    private int undoCursor = Integer.MAX_VALUE;

    // Of the current turn.
    private @Nullable DurableContext<RunMessage, RunEvent, ?> ctx;
    private long now;
    private long spentBytes;

    Progress(Registration<?, ?> workflow, History history) {
        this.workflow = workflow;
        this.history = history;
    }

    void beginTurn(DurableContext<RunMessage, RunEvent, ?> turn, long time) {
        ctx = turn;
        now = time;
        spentBytes = 0;
    }

    private DurableContext<RunMessage, RunEvent, ?> ctx() {
        return requireNonNull(ctx);
    }

    private void emit(RunEvent event) {
        ctx().emit(event);
    }

    /** Does whatever can be done now. */
    void advance() {
        if (history.outcome() == null && history.failure() == null) {
            forward();
        }
        if (history.outcome() == null && history.failure() != null) {
            backward();
        }
        if (replay != null && (!history.isAttempting() || history.failure() != null)) {
            replay.rest();
        }
        if (history.outcome() != null) {
            replay = null;
        }
        ctx = null;
    }

    // ---- Forward

    private void forward() {
        Replay pass = replay != null ? replay : Replay.of(workflow, ctx().id(), history);
        while (true) {
            replay = pass;
            if (diverges(pass.stop() instanceof Replay.Diverged(String reason) ? reason : null)) {
                return;
            }
            resume(pass);
            if (!recordNewCalls(pass)) {
                ctx().self().tell(new RunMessage.Wake());
                return;
            }
            takeSignal();
            fireDue(pass);
            if (!pass.canGoOn()) {
                break;
            }
            pass = pass.goOn();
        }
        if (pass.stop() instanceof Replay.Threw(Throwable thrown)) {
            if (!(thrown instanceof StepFailedException)) {
                workflow.warn(ctx().id(), "failed in its method", thrown);
            }
            abort(new Outcome.Failure(Fault.of(thrown), false));
        } else if (pass.stop() instanceof Replay.Returned(byte[] result) && !history.hasOpenCalls()) {
            complete(pass, result);
        }
    }

    private boolean diverges(@Nullable String reason) {
        if (!Objects.equals(reason, history.divergence())) {
            emit(new RunEvent.Diverged(now, reason));
        }
        return reason != null;
    }

    private void resume(Replay pass) {
        if (resumed || workflow.isClosing()) {
            return;
        }
        resumed = true;
        for (Entry entry : history.isAttempting() ? history.entries() : List.<Entry>of()) {
            if (entry.isOpen() && entry.isAttempting() && !attempts.containsKey(entry)) {
                if (pass.call(entry.index()) instanceof StepPlan<?> plan) {
                    attempt(entry, plan, false);
                } else {
                    emit(new RunEvent.Dropped(now, entry.index(), false));
                }
            }
        }
    }

    /** Returns false if some are left for another turn. */
    private boolean recordNewCalls(Replay pass) {
        List<Entry> entries = history.entries();
        for (Call call; (call = pass.call(entries.size())) != null; spentBytes += CALL_BYTES) {
            if (spentBytes > TURN_BYTES) {
                return false;
            }
            switch (call) {
                case StepPlan<?> plan -> {
                    emit(new RunEvent.Stepped(now, plan.name(), plan.hasUndo()));
                    launch(entries.getLast(), plan);
                }
                case Call.Pause pause ->
                    emit(new RunEvent.Paused(now, pause.kind(), pause.name(), now + pause.micros()));
                case Call.Child child -> {
                    DurablePid<RunMessage> pid = ctx().entity(child.type(), history.key(entries.size()));
                    emit(new RunEvent.Spawned(now, child.name(), pid));
                    pid.tell(new RunMessage.Start(child.input(), ctx().self(), null));
                    spentBytes += child.input().length;
                }
                case Call.Change change -> emit(new RunEvent.Marked(now, change.name()));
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
                        && replay != null
                        && replay.call(last.index()) instanceof Call.Pause pause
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
            if (signal.at() <= wait.due() && wanted.fits(signal.value(), workflow.references())) {
                emit(new RunEvent.Received(now, wait.index(), signal.id()));
                return;
            } else if (signal.at() <= wait.due()) {
                workflow.warn(ctx().id(), "leaves a signal \"" + wait.name() + "\" unread: it has another type", null);
            }
        }
    }

    private void fireDue(Replay pass) {
        for (Entry entry; (entry = history.nextDue()) != null && entry.due() <= now; ) {
            if (pass.call(entry.index()) instanceof StepPlan<?> plan) {
                attempt(entry, plan, false);
            } else if (entry.kind() == Kind.SLEEP) {
                emit(new RunEvent.Done(now, entry.index(), 0, null));
            } else {
                emit(new RunEvent.Received(now, entry.index(), null));
            }
        }
    }

    private void complete(Replay pass, byte @Nullable [] result) {
        for (Entry entry : history.entries()) {
            if (entry.state() == State.FAILED && !pass.hasJoined(entry)) {
                Fault fault = requireNonNull(entry.fault());
                abort(new Outcome.Failure(new Fault(entry.name(), fault.describe(), fault.causes()), false));
                return;
            }
        }
        emit(new RunEvent.Ended(now, result));
    }

    // ---- Attempts

    private void attempt(Entry entry, StepPlan<?> plan, boolean undo) {
        emit(new RunEvent.Began(now, entry.index(), undo));
        launch(entry, plan);
    }

    private <R extends @Nullable Object> void launch(Entry entry, StepPlan<R> plan) {
        if (workflow.isClosing()) {
            return; // the run's next owner makes the attempt
        }
        String key = history.key(entry);
        var attempt = new Attempt<R>(workflow, ctx().self(), plan, key, entry);
        attempts.put(entry, attempt);
        attempt.pipe((Riders) ctx());
    }

    private void disown(Entry entry) {
        if (attempts.remove(entry) != null) {
            ctx().cancel(history.key(entry));
        }
    }

    /** Records how an attempt ended. */
    void report(Report report) {
        Entry entry = history.entry(report.key());
        if (entry == null || !entry.isAttempting() || entry.attempts() != report.attempt()) {
            return;
        }
        attempts.remove(entry);
        if (report.outcome() instanceof Outcome.Value(byte[] result)) {
            emit(new RunEvent.Done(now, entry.index(), report.took(), result));
        } else if (report.outcome() instanceof Outcome.Failure failure && failure.cancelled()) {
            emit(new RunEvent.Dropped(now, entry.index(), true));
        } else if (report.outcome() instanceof Outcome.Failure failure && !workflow.isClosing()) {
            // During a shutdown, what failed the attempt may be the shutdown itself. So it stays open.
            boolean last = report.retryAfter() == History.NEVER || (entry.isOpen() && history.failure() != null);
            long retryAt = last ? History.NEVER : now + report.retryAfter();
            emit(new RunEvent.Failed(now, entry.index(), report.took(), failure.fault(), retryAt));
        }
    }

    /** Looks for abandoned attempts, and has a method that did not match the record replayed. */
    void wake() {
        for (Entry entry : List.copyOf(attempts.keySet())) {
            Report abandonment = requireNonNull(attempts.get(entry)).abandonment();
            if (abandonment != null) {
                disown(entry);
                report(abandonment);
            }
        }
        if (history.divergence() != null) {
            replay = null;
        }
    }

    /** Returns when the next wait ends or the next attempt is due. Of the undos, only the next one counts. */
    long due() {
        if (history.divergence() != null) {
            return History.NEVER;
        } else if (history.failure() != null) {
            boolean undoing = undoCursor >= 0 && undoCursor < history.entries().size();
            return undoing ? history.entries().get(undoCursor).due() : History.NEVER;
        }
        Entry next = history.nextDue();
        return next == null ? History.NEVER : next.due();
    }

    /** Returns whether even the oldest attempt is in line. */
    boolean isInLine() {
        return !attempts.isEmpty() && attempts.values().iterator().next().isInLine();
    }

    void childEnded(String key, Outcome outcome) {
        Entry entry = history.entry(key);
        if (entry == null) {
            return;
        } else if (outcome instanceof Outcome.Value(byte[] result) && entry.isOpen()) {
            emit(new RunEvent.Done(now, entry.index(), -1, result));
        } else if (outcome instanceof Outcome.Failure failure && entry.isOpen()) {
            emit(new RunEvent.Failed(now, entry.index(), -1, failure.fault(), History.NEVER));
        } else if (entry.undo() == Entry.Undo.RUNNING) {
            emit(new RunEvent.Done(now, entry.index(), -1, null));
        }
    }

    // ---- Backward

    /** Turns the run round. Waits end at once, and so do attempts that are still in line. */
    void abort(Outcome.Failure failure) {
        emit(new RunEvent.Aborted(now, failure));
        for (Entry entry : history.entries()) {
            Attempt<?> attempt = attempts.get(entry);
            DurablePid<RunMessage> child = entry.child();
            if (entry.state() == State.WAITING) {
                emit(new RunEvent.Dropped(now, entry.index(), false));
            } else if (attempt != null) {
                attempt.withdraw();
            } else if (child != null && entry.isOpen()) {
                child.tell(Order.STOP);
            }
        }
    }

    private void backward() {
        Replay pass = replay != null ? replay : Replay.of(workflow, ctx().id(), history);
        replay = pass;
        resume(pass);
        if (history.hasOpenCalls()) {
            return;
        }
        Entry entry = nextUndo();
        Call call = entry == null ? null : pass.call(entry.index());
        boolean lost = entry != null && entry.kind() == Kind.STEP && call == null;
        if (entry == null) {
            emit(new RunEvent.Ended(now, null));
        } else if (diverges(lost ? cannotUndo(entry, pass) : null) || attempts.containsKey(entry)) {
            return;
        } else if (call instanceof StepPlan<?> plan) {
            boolean leftOpen = entry.isAttempting() && workflow.isClosing();
            if ((entry.due() == History.NEVER || entry.due() <= now) && !leftOpen) {
                attempt(entry, plan, true);
            }
        } else if (entry.undo() == Entry.Undo.NOT_BEGUN) {
            emit(new RunEvent.Began(now, entry.index(), true));
            requireNonNull(entry.child()).tell(Order.REVERT);
        }
    }

    private static String cannotUndo(Entry entry, Replay pass) {
        return "The undo of \"" + entry.name() + "\" cannot be found. " + ((Replay.Diverged) pass.stop()).reason();
    }

    private @Nullable Entry nextUndo() {
        List<Entry> entries = history.entries();
        for (undoCursor = Math.min(undoCursor, entries.size() - 1); undoCursor >= 0; undoCursor--) {
            if (isOwed(entries.get(undoCursor))) {
                return entries.get(undoCursor);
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
        Call call = replay == null ? null : replay.call(entry.index());
        if (call instanceof StepPlan<?> plan && !plan.hasUndo() && entry.undo() != Entry.Undo.NOT_BEGUN) {
            emit(new RunEvent.Skipped(now, entry.index())); // a new release has removed it
            return false;
        }
        return entry.attempts() > 0 && (call instanceof StepPlan<?> plan ? plan.hasUndo() : entry.isUndoable());
    }

    /** An abandoned attempt has ended. If its undo has begun, that may have come too early. */
    void straggled(String key) {
        Entry entry = history.entry(key);
        if (entry != null && (entry.undo() == Entry.Undo.RUNNING || entry.undo() == Entry.Undo.DONE)) {
            emit(new RunEvent.Reopened(now, entry.index()));
            undoCursor = Math.max(undoCursor, entry.index());
        }
    }

    /** Has a stuck run try again now. */
    void retry() {
        Entry entry = stuckUndo();
        if (history.divergence() != null) {
            replay = null;
        } else if (entry != null
                && !attempts.containsKey(entry)
                && requireNonNull(replay).call(entry.index()) instanceof StepPlan<?> plan) {
            attempt(entry, plan, true);
        }
    }

    /** Returns whether the step's undo is skipped, now or since an earlier call. */
    boolean skip(String step) {
        Entry entry = stuckUndo();
        if (entry != null && entry.name().equals(step)) {
            disown(entry);
            emit(new RunEvent.Skipped(now, entry.index()));
        }
        return history.entries().stream()
                .anyMatch(other ->
                        other.undo() == Entry.Undo.SKIPPED && other.name().equals(step));
    }

    private @Nullable Entry stuckUndo() {
        return history.failure() != null && history.stuck() != null ? nextUndo() : null;
    }
}
