package dev.troupe.workflow.history;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunStatus;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry.Undo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state of a run, as its events add up. Applying an event about one call takes no longer in a long run. Only one
 * thread uses it at a time.
 */
public final class History {
    /** A time that does not come. */
    public static final long NEVER = Long.MAX_VALUE;

    /** The most calls between a run's start, or a {@code continueAs}, and the next. */
    public static final int MAX_CALLS = 50_000;

    /** The most that {@link #bytes} may be. */
    public static final long MAX_BYTES = 64 << 20;

    private final List<Entry> entries = new ArrayList<>(0);
    private final List<Integer> choices = new ArrayList<>(0);
    private final EntryIndex index = new EntryIndex();
    private final Signals signals = new Signals();
    private RunEvent.@Nullable Started start;
    private Outcome.@Nullable Failure failure;
    private @Nullable String divergence;
    private long divergedAt = NEVER;
    private boolean hasEnded;
    private boolean hasTransactions;
    private long lastOffset;
    private @Nullable PublishMark publishMark;
    private long bytes;

    // Compaction reads these too.
    RunEvent.@Nullable Configured options;
    RunEvent.@Nullable Continued continued;
    RunEvent.@Nullable Ended end;
    long journalBytes; // an estimate
    long eventCount;

    /** Creates the history of a run that does not exist. */
    public History() {}

    /** Adds up events that were read while the run may have been compacted, which begins them afresh. */
    public static History of(Iterable<RunEvent> events) {
        var history = new History();
        for (RunEvent event : events) {
            history = event instanceof RunEvent.Started || event instanceof RunEvent.Bundled ? new History() : history;
            history.apply(event);
        }
        return history;
    }

    /** Applies the next event. */
    public void apply(RunEvent event) {
        long at = event.at();
        eventCount++;
        journalBytes += Compaction.sizeOf(event);
        switch (event) {
            case RunEvent.Started started -> start = started;
            case RunEvent.Configured configured -> options = configured;
            case RunEvent.Continued next -> continueAs(next);
            case RunEvent.Stepped stepped ->
                add(Kind.STEP, stepped.name(), at, entry -> {
                    entry.undoable = stepped.undo();
                    entry.begin(at, false);
                });
            case RunEvent.Slept slept ->
                add(Kind.SLEEP, slept.name(), at, entry -> entry.due = entry.readyAt = slept.due());
            case RunEvent.Awaited awaited -> add(Kind.SIGNAL, awaited.name(), at, entry -> entry.due = awaited.due());
            case RunEvent.Spawned spawned ->
                add(Kind.CHILD, spawned.name(), at, entry -> {
                    entry.child = spawned.child();
                    entry.begin(at, false);
                });
            case RunEvent.Branched branched -> addMarker(branched.name(), at, false);
            case RunEvent.Marked marked -> addMarker(marked.name(), at, true);
            case RunEvent.Chose chose -> choices.add(chose.call());
            case RunEvent.Queued queued -> update(queued.call(), entry -> entry.inLine = true);
            case RunEvent.Limited limited -> update(limited.call(), entry -> entry.awaitLimit(limited.limit()));
            case RunEvent.Deferred deferred -> update(deferred.call(), entry -> entry.defer(deferred.limit()));
            case RunEvent.Offered offered -> update(offered.call(), Entry::offer);
            case RunEvent.Began began -> update(began.call(), entry -> entry.begin(at, began.undo()));
            case RunEvent.Done done -> {
                update(done.call(), entry -> entry.succeed(done));
                bytes += done.result() == null ? 0 : done.result().length;
            }
            case RunEvent.Failed failed -> update(failed.call(), entry -> entry.fail(failed));
            case RunEvent.Postponed postponed -> update(postponed.call(), entry -> entry.postpone(postponed));
            case RunEvent.Received received -> update(received.call(), entry -> receive(entry, received));
            case RunEvent.Dropped dropped -> update(dropped.call(), entry -> entry.drop(dropped));
            case RunEvent.Skipped skipped -> update(skipped.call(), entry -> entry.skipUndo(at));
            case RunEvent.Reopened reopened -> reopen(entries.get(reopened.call()));
            case RunEvent.Signalled signal -> {
                signals.add(signal);
                bytes += signal.value().length;
            }
            case RunEvent.Published published -> publish(published);
            case RunEvent.Withdrew withdrew -> {
                lastOffset = withdrew.offset();
                entries.get(withdrew.call()).firstOffset = 0;
            }
            case RunEvent.Packed packed -> {
                entries.addAll(CallPacking.unpack(packed));
                bytes += packed.calls().length;
            }
            case RunEvent.Bundled bundled -> CallPacking.unbundle(bundled).forEach(this::apply);
            case RunEvent.SignalIds read -> signals.ids.addAll(read.ids());
            case RunEvent.Transacted _ -> hasTransactions = true;
            case RunEvent.Diverged diverged -> {
                divergedAt = divergence == null ? at : divergedAt;
                divergence = diverged.reason();
            }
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

    private void add(Kind kind, String name, long at, Consumer<Entry> setUp) {
        var entry = new Entry(entries.size(), kind, name, at, State.WAITING);
        setUp.accept(entry);
        entries.add(entry);
        index.add(entry);
    }

    private void addMarker(String name, long at, boolean optional) {
        add(Kind.CHANGE, name, at, entry -> {
            entry.optional = optional;
            entry.close(at, State.COMPLETED);
        });
    }

    /** Changes an entry. Every change ends the entry's wait, and may set a new one. */
    private void update(int call, Consumer<Entry> change) {
        Entry entry = entries.get(call);
        index.remove(entry);
        entry.due = NEVER;
        change.accept(entry);
        index.add(entry);
    }

    private void receive(Entry entry, RunEvent.Received received) {
        if (received.signal() == null) {
            entry.close(received.at(), State.TIMED_OUT);
        } else {
            RunEvent.Signalled signal = signals.take(entry.name(), received.signal());
            entry.result = signal.value();
            entry.readyAt = signal.at();
            entry.close(received.at(), State.COMPLETED);
        }
    }

    private void publish(RunEvent.Published published) {
        lastOffset = published.offset();
        publishMark = published.mark() == null ? publishMark : published.mark();
        if (published.call() >= 0 && entries.get(published.call()).firstOffset == 0) {
            entries.get(published.call()).firstOffset = lastOffset;
        }
    }

    private void reopen(Entry entry) {
        entry.undoAgain = true;
        if (entry.undo == Undo.DONE) {
            entry.undo = Undo.OWED;
            end = null;
        }
    }

    private void continueAs(RunEvent.Continued next) {
        continued = next;
        entries.forEach(index::remove);
        entries.clear();
        choices.clear();
        publishMark = null;
        signals.carryOver();
        bytes = signals.unread().stream()
                .mapToLong(signal -> signal.value().length)
                .sum();
    }

    // ---- The run

    /** Returns whether the run exists. The other methods about the run need it to. */
    public boolean exists() {
        return start != null;
    }

    /** Returns how the run began, before any {@code continueAs}. */
    public RunEvent.Started start() {
        return requireNonNull(start);
    }

    /** Returns the input that the method now gets. */
    public byte[] input() {
        return continued == null ? start().input() : continued.input();
    }

    /** Returns when the method first got that input. */
    public long inputAt() {
        return continued == null ? start().at() : continued.at();
    }

    /** Returns whether the method has called {@code continueAs}. */
    public boolean hasContinued() {
        return continued != null;
    }

    /** Returns the keys that the steps now get. */
    public RunKeys keys() {
        return continued == null
                ? new RunKeys(start().token(), start().scoped())
                : new RunKeys(continued.token(), continued.scoped());
    }

    /** Returns the run's parent, if it has one. */
    public @Nullable DurablePid<RunMessage> parent() {
        return start().parent();
    }

    /** Returns when the run is to be cancelled, or {@link #NEVER}. */
    public long deadline() {
        return options == null ? NEVER : options.deadline();
    }

    /** Returns the tags. */
    public List<RunTag> tags() {
        return options == null ? List.of() : options.tags();
    }

    /** Returns the signals. */
    public Signals signals() {
        return signals;
    }

    /** Returns the size of the results and signals. */
    public long bytes() {
        return bytes;
    }

    /** Returns whether the run exists, and has neither ended nor begun to undo its steps. */
    public boolean isGoingForward() {
        return start != null && failure == null && !hasEnded;
    }

    /** Returns why the run is or was undone. */
    public Outcome.@Nullable Failure failure() {
        return failure;
    }

    /** Returns why the method cannot go on, if it has a bug or does not match the history. */
    public @Nullable String divergence() {
        return divergence;
    }

    /** Returns since when it has a {@link #divergence}. */
    public long divergedAt() {
        return divergedAt;
    }

    /** Returns the offset of the last item in the run's stream, or 0. */
    public long lastOffset() {
        return lastOffset;
    }

    /** Returns where the method last published, if it has since its start or its last {@code continueAs}. */
    public @Nullable PublishMark publishMark() {
        return publishMark;
    }

    /** Returns whether the run has ever had a transactional step. */
    public boolean hasTransactions() {
        return hasTransactions;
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

    /** Returns where and why the run is stuck, if it is. */
    public @Nullable String stuck() {
        if (divergence != null || index.obstacles.isEmpty()) {
            return divergence;
        }
        Entry entry = index.obstacles.first();
        String what = entry.isOpen()
                ? "The step \"" + entry.name() + (entry.paused ? "\" is paused: " : "\" cannot run: ")
                : "The undo of \"" + entry.name() + "\" fails: ";
        return what + requireNonNull(entry.obstacle).reason();
    }

    /** Returns where the run stands. */
    public RunState state() {
        if (end != null) {
            return failure == null ? RunState.COMPLETED : failure.cancelled() ? RunState.CANCELLED : RunState.FAILED;
        } else if (divergence != null || !index.obstacles.isEmpty()) {
            return RunState.STUCK;
        }
        return failure != null ? RunState.COMPENSATING : index.attempting > 0 ? RunState.RUNNING : RunState.WAITING;
    }

    /** Returns the public view of the run. */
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
                signals.unread().stream().map(RunEvent.Signalled::name).toList(),
                start().trace());
    }

    // ---- Its calls

    /** Returns the calls, in order. Do not change the list. */
    public List<Entry> entries() {
        return entries;
    }

    /** Returns the position of the call that each {@code first} has returned, in order. Do not change the list. */
    public List<Integer> choices() {
        return choices;
    }

    /** Returns a call's key (W2). */
    public String key(Entry entry) {
        return keys().key(entry.index());
    }

    /** Returns the call with this key, or null if it is from before a deletion or a {@code continueAs}. */
    public @Nullable Entry entry(String key) {
        int position = start == null ? -1 : keys().position(key);
        return position < 0 || position >= entries.size() ? null : entries.get(position);
    }

    /** Returns the ticket under which a step waits for a permit of its limit, or holds one. Each wait has its own. */
    public String limitTicket(Entry entry) {
        return key(entry) + "." + entry.attempts + "-" + entry.undoAttempts + "-" + entry.limitJoins;
    }

    /** Returns the step whose latest ticket this is, if there is one. */
    public @Nullable Entry entryOfLimitTicket(String ticket) {
        Entry entry = entry(ticket.substring(0, ticket.lastIndexOf('.')));
        return entry != null && limitTicket(entry).equals(ticket) ? entry : null;
    }

    /** Returns the call that is due first, if any is. */
    public @Nullable Entry nextDue() {
        return index.nextDue();
    }

    /** Returns the steps at which, or at whose undos, the run is stuck. */
    public List<Entry> obstacles() {
        return List.copyOf(index.obstacles);
    }

    /** Returns whether a step or a child has not ended. */
    public boolean hasOpenWork() {
        return index.openWork > 0;
    }

    /** Returns whether an attempt is recorded as open. It may be in line. */
    public boolean isAttempting() {
        return index.attempting > 0;
    }

    /** Returns whether attempts are open, and all of them wait in the lines of limits. */
    public boolean awaitsOnlyLimits() {
        return index.attempting > 0 && index.awaitingLimits == index.attempting;
    }

    /** Returns whether an attempt waits in line. */
    public boolean hasAnyInLine() {
        return index.inLine > 0;
    }

    /** Returns whether attempts are open, and all of them wait in line. */
    public boolean isInLine() {
        return index.attempting > 0 && index.inLine == index.attempting;
    }
}
