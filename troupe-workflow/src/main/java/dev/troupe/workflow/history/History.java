package dev.troupe.workflow.history;

import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry.Undo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a run's events add up to. No event takes longer to apply for the run's being long. One thread at a time. */
public final class History {
    /** A time that does not come. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final Comparator<Entry> BY_DUE =
            Comparator.comparingLong(Entry::due).thenComparingInt(Entry::index);

    private final List<Entry> entries = new ArrayList<>(0);
    private final NavigableSet<Entry> timed = new TreeSet<>(BY_DUE);
    private final List<Entry> failingUndos = new ArrayList<>(0);
    private final Signals signals = new Signals();
    private RunEvent.@Nullable Started start;
    private RunEvent.@Nullable Ended end;
    private Outcome.@Nullable Failure failure;
    private @Nullable String divergence;
    private boolean hasEnded;
    private int open;
    private int attempting;
    private long bytes;

    /** Creates that of a run that does not exist. */
    public History() {}

    /** Takes the next event. */
    public void apply(RunEvent event) {
        long at = event.at();
        switch (event) {
            case RunEvent.Started started -> start = started;
            case RunEvent.Stepped stepped -> {
                Entry entry = add(Kind.STEP, stepped.name(), at, State.RUNNING);
                entry.undoable = stepped.undo();
                begin(entry, at, false);
                count(entry, 1);
            }
            case RunEvent.Slept slept -> pause(Kind.SLEEP, slept.name(), at, slept.due());
            case RunEvent.Awaited awaited -> pause(Kind.SIGNAL, awaited.name(), at, awaited.due());
            case RunEvent.Spawned spawned -> {
                Entry entry = add(Kind.CHILD, spawned.name(), at, State.RUNNING);
                entry.child = spawned.child();
                begin(entry, at, false);
                count(entry, 1);
            }
            case RunEvent.Marked marked -> add(Kind.CHANGE, marked.name(), at, State.COMPLETED).endedAt = at;
            case RunEvent.Began began -> count(begin(take(began.call()), at, began.undo()), 1);
            case RunEvent.Done done -> count(succeed(take(done.call()), done), 1);
            case RunEvent.Failed failed -> count(fail(take(failed.call()), failed), 1);
            case RunEvent.Received received -> count(receive(take(received.call()), received), 1);
            case RunEvent.Dropped dropped -> count(drop(take(dropped.call()), dropped), 1);
            case RunEvent.Skipped skipped -> count(skip(take(skipped.call()), at), 1);
            case RunEvent.Reopened reopened -> reopen(entries.get(reopened.call()));
            case RunEvent.Signalled signal -> {
                signals.add(signal);
                bytes += signal.value().length;
            }
            case RunEvent.Diverged diverged -> divergence = diverged.reason();
            case RunEvent.Aborted aborted -> {
                failure = aborted.failure();
                divergence = null;
                end = null;
            }
            case RunEvent.Ended ended -> {
                end = ended;
                divergence = null;
                hasEnded = true;
            }
        }
    }

    private Entry add(Kind kind, String name, long at, State state) {
        var entry = new Entry(entries.size(), kind, name, at, state);
        entries.add(entry);
        return entry;
    }

    private void pause(Kind kind, String name, long at, long due) {
        Entry entry = add(kind, name, at, State.WAITING);
        entry.due = due;
        count(entry, 1);
    }

    /** Takes an entry out of the counts, and ends its wait. */
    private Entry take(int call) {
        Entry entry = entries.get(call);
        count(entry, -1);
        entry.due = NEVER;
        return entry;
    }

    private void count(Entry entry, int sign) {
        open += entry.isOpen() ? sign : 0;
        attempting += entry.isAttempting() ? sign : 0;
        if (entry.due != NEVER) {
            var _ = sign > 0 ? timed.add(entry) : timed.remove(entry);
        }
        if (entry.undoFault != null) {
            var _ = sign > 0 ? failingUndos.add(entry) : failingUndos.remove(entry);
        }
    }

    private static Entry begin(Entry entry, long at, boolean undo) {
        entry.beginSpan(at, undo);
        if (undo) {
            entry.failures = entry.undoAttempts++ == 0 ? 0 : entry.failures;
            entry.undo = Undo.RUNNING;
            entry.undoAgain = false;
        } else {
            entry.attempts++;
            entry.state = State.RUNNING;
        }
        return entry;
    }

    private Entry succeed(Entry entry, RunEvent.Done done) {
        entry.endSpan(done.at(), done.took(), null);
        if (entry.undo == Undo.RUNNING) {
            entry.undo = entry.undoAgain ? Undo.OWED : Undo.DONE;
            entry.undoFault = null;
            return entry;
        }
        entry.result = done.result();
        bytes += done.result() == null ? 0 : done.result().length;
        return close(entry, done.at(), State.COMPLETED);
    }

    private static Entry fail(Entry entry, RunEvent.Failed failed) {
        entry.endSpan(failed.at(), failed.took(), failed.fault().describe());
        entry.failures++;
        entry.due = failed.retryAt();
        if (entry.undo == Undo.RUNNING) {
            entry.undo = Undo.OWED;
            entry.undoFault = failed.fault();
            return entry;
        }
        entry.fault = failed.fault();
        entry.state = State.WAITING;
        return failed.retryAt() == NEVER ? close(entry, failed.at(), State.FAILED) : entry;
    }

    private Entry receive(Entry entry, RunEvent.Received received) {
        if (received.signal() == null) {
            return close(entry, received.at(), State.TIMED_OUT);
        }
        entry.result = signals.take(entry.name(), received.signal()).value();
        return close(entry, received.at(), State.COMPLETED);
    }

    private static Entry drop(Entry entry, RunEvent.Dropped dropped) {
        if (dropped.unrun()) {
            entry.forgetLastAttempt();
        }
        entry.endSpan(dropped.at(), -1, "Its outcome is unknown");
        return close(entry, dropped.at(), State.CANCELLED);
    }

    private static Entry skip(Entry entry, long at) {
        entry.endSpan(at, -1, "It was skipped");
        entry.undo = Undo.SKIPPED;
        entry.undoFault = null;
        return entry;
    }

    private void reopen(Entry entry) {
        entry.undoAgain = true;
        if (entry.undo == Undo.DONE) {
            entry.undo = Undo.OWED;
            end = null;
        }
    }

    private static Entry close(Entry entry, long at, State state) {
        entry.state = state;
        entry.endedAt = at;
        return entry;
    }

    /** Returns whether the run exists. */
    public boolean exists() {
        return start != null;
    }

    /** Returns how an existing run began. */
    public RunEvent.Started start() {
        return Objects.requireNonNull(start);
    }

    /** Returns the run's parent, if it has one. */
    public @Nullable DurablePid<RunMessage> parent() {
        return start().parent();
    }

    /** Returns the calls, in order. Do not change the list. */
    public List<Entry> entries() {
        return entries;
    }

    /** Returns the signals. */
    public Signals signals() {
        return signals;
    }

    /** Returns a call's key (W2). */
    public String key(Entry entry) {
        return key(entry.index());
    }

    /** Returns the key of the call at a position. Keys have one length, so none is the beginning of another. */
    public String key(int call) {
        String token = start().token();
        String number = Integer.toString(call);
        return token + "-" + "0".repeat(StepKeys.LENGTH - token.length() - 1 - number.length()) + number;
    }

    /** Returns the call with this key, or null if it belongs to an earlier run that had the same id. */
    public @Nullable Entry entry(String key) {
        return start == null || !key.startsWith(start.token())
                ? null
                : entries.get(Integer.parseInt(key, start.token().length() + 1, key.length(), 10));
    }

    /** Returns the call that is due first, if any is. */
    public @Nullable Entry nextDue() {
        return timed.isEmpty() ? null : timed.first();
    }

    /** Returns whether a call has not ended. */
    public boolean hasOpenCalls() {
        return open > 0;
    }

    /** Returns whether an attempt is recorded as open. */
    public boolean isAttempting() {
        return attempting > 0;
    }

    /** Returns the size of the results and signals. */
    public long bytes() {
        return bytes;
    }

    /** Returns why the run is or was undone. */
    public Outcome.@Nullable Failure failure() {
        return failure;
    }

    /** Returns how the method differs from the record, if it does. */
    public @Nullable String divergence() {
        return divergence;
    }

    /** Returns when the run ended, or {@link #NEVER}. */
    public long endedAt() {
        return end == null ? NEVER : end.at();
    }

    /** Returns whether the run has ever ended, though it may be open again. */
    public boolean hasEnded() {
        return hasEnded;
    }

    /** Returns how the run ended, or null if it is open. */
    public @Nullable Outcome outcome() {
        return end == null ? null : failure != null ? failure : new Outcome.Value(end.result());
    }

    /** Returns a step whose undo has failed and is still owed, if there is one. */
    public @Nullable Entry failingUndo() {
        return failingUndos.isEmpty() ? null : failingUndos.getFirst();
    }

    /** Returns where and why the run is stuck, if it is. */
    public @Nullable String stuck() {
        Entry entry = failingUndo();
        if (divergence != null || entry == null) {
            return divergence;
        }
        return "The undo of \"" + entry.name() + "\" fails: "
                + Objects.requireNonNull(entry.undoFault).reason();
    }

    /** Returns where an existing run stands. */
    public RunState state() {
        if (end != null) {
            return failure == null ? RunState.COMPLETED : failure.cancelled() ? RunState.CANCELLED : RunState.FAILED;
        } else if (divergence != null || !failingUndos.isEmpty()) {
            return RunState.STUCK;
        }
        return failure != null ? RunState.COMPENSATING : attempting > 0 ? RunState.RUNNING : RunState.WAITING;
    }

    /** Returns the public view of an existing run. */
    public RunStatus status(String workflow, String id) {
        return new RunStatus(
                workflow,
                id,
                state(),
                Micros.instant(start().at()),
                Micros.optional(endedAt()),
                Optional.ofNullable(failure).map(cause -> cause.fault().describe()),
                Optional.ofNullable(stuck()),
                entries.stream().map(entry -> entry.status(key(entry))).toList(),
                signals.unreadNames(),
                start().trace());
    }
}
