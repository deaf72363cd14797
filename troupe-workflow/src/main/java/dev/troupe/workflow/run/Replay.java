package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.store.Address;
import dev.troupe.workflow.Fork;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a run's method over its record (W3). It changes nothing: it lists the method's calls, and says where the
 * method stopped. A short run is replayed in its actor's turn, and a long one goes on in a {@link Coroutine}.
 */
final class Replay implements WorkflowContext {
    // I1: call i is the one that entry i records. The calls beyond the entries are new.
    // I2: once `halted`, the method's thread reads and writes nothing here, whatever the method catches.
    static final int MOST_CALLS = 50_000;
    static final long MOST_BYTES = 64 << 20;

    private static final int LONG_RUN = 32; // calls; replaying these costs about as much as switching threads
    private static final long LINGER_NANOS_PER_CALL = 1_000_000; // a thousand times what replaying a call costs
    private static final long LONGEST_LINGER_NANOS = Registration.IDLE.toNanos();
    private static final long STEP_LINGER_NANOS = 1_000_000_000;
    private static final byte[] RECORDED = {};

    /** Where the method stopped. */
    sealed interface Stop {}

    record Waits(int call) implements Stop {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Returned(byte @Nullable [] result) implements Stop {}

    record Threw(Throwable thrown) implements Stop {}

    record Diverged(String reason) implements Stop {}

    /** Unwinds the method. */
    private static final class Suspension extends Error {
        Suspension() {
            super(
                    "The run is suspended. Let this pass: the method is replayed when the run goes on.",
                    null,
                    false,
                    false);
        }
    }

    private final Registration<?, ?> workflow;
    private final String id;
    private final History history;
    private final List<Entry> entries;
    private final List<Call> calls = new ArrayList<>();
    private final BitSet joined = new BitSet();
    private final List<Entry> caught = new ArrayList<>(0);
    private final Set<String> names = new HashSet<>();
    private final Map<String, Boolean> changes = new HashMap<>();
    private final @Nullable Coroutine coroutine;
    private volatile @Nullable Thread thread; // while the method is on its stack
    private @Nullable Stop stop;
    private boolean halted;
    private long now;
    private long childBytes; // of inputs that are not recorded yet

    private Replay(Registration<?, ?> workflow, String id, History history, @Nullable Coroutine coroutine) {
        this.workflow = workflow;
        this.id = id;
        this.history = history;
        entries = history.entries();
        now = history.start().at();
        this.coroutine = coroutine;
    }

    // ---- The actor's side

    /** Runs the method from the top. */
    static Replay of(Registration<?, ?> workflow, String id, History history) {
        if (history.entries().size() < LONG_RUN || history.failure() != null) {
            return once(workflow, id, history);
        }
        var coroutine = new Coroutine(workflow.mailContext(), workflow.coroutines());
        var replay = new Replay(workflow, id, history, coroutine);
        if (!coroutine.start(replay::runMethod)) {
            return once(workflow, id, history);
        }
        replay.checkEnd();
        return replay;
    }

    /** Runs the method from the top on this thread, in a pass that cannot be resumed. */
    static Replay once(Registration<?, ?> workflow, String id, History history) {
        var replay = new Replay(workflow, id, history, null);
        replay.runMethod();
        replay.checkEnd();
        return replay;
    }

    /** Returns whether what the method waits for has ended. */
    boolean canGoOn() {
        return stop instanceof Waits(int call) && hasEnded(call);
    }

    /** Runs the method to its next stop, or returns false if that takes a new pass. */
    boolean resume() {
        return coroutine != null && coroutine.resume();
    }

    /** Gives up the thread, if there is one (W4). */
    void rest() {
        if (coroutine != null) {
            coroutine.end();
        }
    }

    Stop stop() {
        return requireNonNull(stop);
    }

    /** Returns the call at a position, or null if the method has not come that far. */
    @Nullable
    Call call(int index) {
        return index < calls.size() ? calls.get(index) : null;
    }

    boolean hasJoined(Entry entry) {
        return joined.get(entry.index());
    }

    /** Returns the steps whose failures the method has been given, in that order. Do not change the list. */
    List<Entry> caught() {
        return caught;
    }

    private void checkEnd() {
        skipChanges();
        if (calls.size() < entries.size() && !(stop instanceof Diverged)) {
            String instead = switch (stop()) {
                case Waits(int call) -> "waits for " + describe(calls.get(call));
                case Threw(Throwable thrown) -> "throws " + Fault.of(thrown).describe();
                default -> "returns";
            };
            stop = mismatch(instead);
        }
    }

    // ---- The method's side

    private void runMethod() {
        ThreadContext context = ThreadContext.current();
        Outputs held = context.outputs();
        context.holdOutputs(NoEffects.GUARD);
        thread = Thread.currentThread();
        Stop end;
        try {
            end = workflow.runMethod(this, history.start().input());
        } catch (OutOfMemoryError | LinkageError e) { // the process is at fault, not the run
            end = new Diverged("The method cannot run: " + e);
        } catch (Throwable e) {
            end = new Threw(e);
        } finally {
            thread = null;
            context.holdOutputs(held);
        }
        if (!halted) {
            stop = end;
        }
    }

    private void inMethod() {
        if (!Thread.currentThread().equals(thread)) {
            throw new IllegalStateException("The run \"" + id + "\" of " + workflow.name() + " was used outside its"
                    + " method. A step or an undo cannot call the WorkflowContext, or wait for a fork.");
        } else if (halted) {
            throw new Suspension();
        }
    }

    private Suspension halt(Stop at) {
        stop = at;
        halted = true;
        return new Suspension();
    }

    private void claim(String name) {
        inMethod();
        if (!names.add(Address.check(name, "step's name"))) {
            throw new IllegalArgumentException("The name \"" + name + "\" is used twice in one run (W3). In a loop,"
                    + " add the index or the item's id to it.");
        }
    }

    /** Returns the position of the next call. */
    private int add(Call call) {
        skipChanges();
        int index = calls.size();
        if (index < entries.size()) {
            Entry recorded = entries.get(index);
            if (recorded.kind() != call.kind() || !recorded.name().equals(call.name())) {
                throw halt(mismatch("calls " + describe(call)));
            }
        } else if (index >= MOST_CALLS || history.bytes() + childBytes > MOST_BYTES) {
            throw halt(new Threw(new IllegalStateException("A run may make " + MOST_CALLS + " calls, and hold "
                    + (MOST_BYTES >> 20) + " MiB of results and signals. Spread the work over child workflows.")));
        }
        calls.add(call);
        return index;
    }

    /** Passes over recorded changes that the method no longer asks about. */
    private void skipChanges() {
        while (isChange(calls.size())) {
            calls.add(new Call.Change(entries.get(calls.size()).name()));
        }
    }

    private boolean isChange(int index) {
        return index < entries.size() && entries.get(index).kind() == Kind.CHANGE;
    }

    private Diverged mismatch(String instead) {
        Entry recorded = entries.get(calls.size());
        return new Diverged("The replay does not match the record at call " + (calls.size() + 1) + ": the record has "
                + describe(recorded.kind(), recorded.name()) + ", but the method " + instead + " (W3)");
    }

    private static String describe(Call call) {
        return describe(call.kind(), call.name());
    }

    private static String describe(Kind kind, String name) {
        return "the " + kind.name().toLowerCase(Locale.ROOT) + " \"" + name + "\"";
    }

    private boolean hasEnded(int call) {
        return call < entries.size() && !entries.get(call).isOpen();
    }

    private Entry await(int call) {
        if (!hasEnded(call) || entries.get(call).state() == State.CANCELLED) {
            stop = new Waits(call);
            if (coroutine == null || !coroutine.pause(linger(calls.get(call)))) {
                halted = true;
                throw new Suspension();
            }
            childBytes = 0;
        }
        Entry entry = entries.get(call);
        now = Math.max(now, entry.endedAt());
        if (entry.state() == State.FAILED && entry.kind() == Kind.STEP && !joined.get(call)) {
            caught.add(entry);
        }
        joined.set(call);
        return entry;
    }

    /**
     * Returns how long the method keeps its place for a call. That grows with what a replay would cost, so a run either
     * goes on with no replay, or has waited far longer than the replay takes. After it, the run holds no thread (W4).
     */
    private long linger(Call call) {
        long nanos = Math.min(calls.size() * LINGER_NANOS_PER_CALL, LONGEST_LINGER_NANOS);
        return switch (call) {
            case StepPlan<?> _ -> Math.max(nanos, STEP_LINGER_NANOS);
            case Call.Pause sleep when sleep.signals() == null && sleep.micros() > nanos / 1000 -> 0;
            default -> nanos;
        };
    }

    private <R extends @Nullable Object> R result(Entry entry, Values<R> values) {
        if (entry.state() == State.FAILED) {
            Fault fault = requireNonNull(entry.fault());
            throw new StepFailedException(entry.name(), fault.describe(), fault.causes());
        }
        try {
            return values.decode(entry.result(), workflow.references());
        } catch (IllegalArgumentException e) {
            throw halt(new Diverged("The recorded result of " + describe(entry.kind(), entry.name())
                    + " no longer fits its class: " + e.getMessage()));
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Instant now() {
        inMethod();
        return Micros.instant(now);
    }

    @Override
    public <R extends @Nullable Object> Fork<R> fork(Step<R> step) {
        var plan = (StepPlan<R>) requireNonNull(step, "The step is null");
        claim(plan.name());
        return new Pending<R>(add(plan), plan.results());
    }

    @Override
    public <I extends @Nullable Object, O extends @Nullable Object> Fork<O> child(
            String name, Workflows<I, O> child, I input) {
        var other = (Registration<I, O>) requireNonNull(child, "The workflow is null");
        claim(name);
        if (!other.sharesStoreWith(workflow)) {
            throw new IllegalArgumentException("The child " + other.name() + " is registered with another Durable");
        }
        byte[] encoded = other.encodeInput(input); // also in a replay, which must throw what the first pass threw
        skipChanges();
        boolean recorded = calls.size() < entries.size();
        childBytes += recorded ? 0 : encoded.length;
        return new Pending<O>(
                add(new Call.Child(name, other.type(), recorded ? RECORDED : encoded, other.results())),
                other.results());
    }

    @Override
    public void sleep(String name, Duration duration) {
        claim(name);
        var _ = await(add(new Call.Pause(name, Micros.of(duration, "duration"), null)));
    }

    @Override
    public <S> Optional<S> awaitSignal(String name, Class<S> type, Duration timeout) {
        inMethod();
        Values<S> signals = Values.of(type);
        var wait = new Call.Pause(Address.check(name, "signal's name"), Micros.of(timeout, "timeout"), signals);
        return Optional.ofNullable(result(await(add(wait)), signals));
    }

    @Override
    public boolean changed(String name) {
        inMethod();
        return changes.computeIfAbsent(Address.check(name, "change's name"), this::decideChange);
    }

    private boolean decideChange(String name) {
        int next = calls.size();
        for (; isChange(next); next++) {
            if (entries.get(next).name().equals(name)) {
                while (calls.size() <= next) {
                    calls.add(new Call.Change(entries.get(calls.size()).name()));
                }
                return true;
            }
        }
        if (next < entries.size()) {
            return false;
        }
        var _ = add(new Call.Change(name));
        return true;
    }

    private final class Pending<R extends @Nullable Object> implements Fork<R> {
        private record Known<V extends @Nullable Object>(V value) {}

        private final int call;
        private final Values<R> results;
        private volatile @Nullable Known<R> known;

        Pending(int call, Values<R> results) {
            this.call = call;
            this.results = results;
        }

        @Override
        public R join() {
            Known<R> result = known;
            if (result == null) {
                inMethod();
                known = result = new Known<R>(result(await(call), results));
            }
            return result.value();
        }
    }
}
