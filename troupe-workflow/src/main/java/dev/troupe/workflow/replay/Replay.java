package dev.troupe.workflow.replay;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.WatchedCall;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.step.Misuse;
import dev.troupe.workflow.step.StepHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a run's method over its history (W3). It changes nothing: it lists the method's calls, and says where the
 * method stopped. The public methods are for the run's actor, and the others for the method's thread; a {@link Coroutine}
 * lets only one of the two run at a time.
 *
 * <p>At a call that has not ended, a short run's method is unwound with an {@link Error}, and the next pass starts from
 * the top. A long run's method first waits for a while, so that its cost stays linear in its calls.
 */
public final class Replay {
    // I1: once `halted`, the method's thread touches only `unwinds`, whatever the method catches.
    /** How long an idle run stays in memory. */
    public static final Duration IDLE = Duration.ofSeconds(5);

    private static final int LONG_RUN = 32; // calls; replaying these costs about as much as a timed park
    private static final long LINGER_NANOS_PER_CALL = 1_000_000; // a thousand times what replaying a call costs
    private static final long STEP_LINGER_NANOS = 1_000_000_000;
    private static final int MAX_UNWINDS = 100; // room for calls in nested finally blocks
    private static final int MAX_FUTILE_THROWS = 1000;
    private static final long MAX_PUBLISHED_BYTES = 32 << 20; // between two stops, so in one turn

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

    /** Lets logs and traces on the method's thread name the run. */
    private record RunWork(Target<?> owner) implements BackgroundWork {
        @Override
        public boolean isCancelled() {
            return false;
        }
    }

    final WorkflowMethod<?, ?> method;
    final StepHost host;
    final String id;
    final History history;
    final CallSequence calls;

    private final Coroutine coroutine;
    private final Publications published;
    private final boolean mayLinger;
    private final BitSet joined = new BitSet();
    private final List<Entry> caught = new ArrayList<>(0);
    private volatile @Nullable Thread thread; // while the method is on its stack
    private @Nullable WatchedCall watch;
    private @Nullable Stop stop;
    private volatile @Nullable Throwable broken;
    private boolean halted;
    private int unwinds;
    private int futileThrows; // since the last call
    private int choices;
    private long now;
    private long childBytes; // of inputs that are not recorded yet

    private Replay(WorkflowMethod<?, ?> method, String id, History history, boolean mayLinger) {
        this.method = method;
        this.id = id;
        this.history = history;
        this.mayLinger = mayLinger;
        host = method.host();
        calls = new CallSequence(history.entries());
        published = new Publications(history);
        coroutine = method.newCoroutine();
        now = history.inputAt();
    }

    // ---- The actor's side

    /** Runs the method from the top to its first stop. */
    public static Replay of(WorkflowMethod<?, ?> method, String id, History history) {
        boolean isLong = history.entries().size() + history.choices().size() >= LONG_RUN;
        return new Replay(method, id, history, isLong && history.failure() == null).start();
    }

    /** Like {@link #of}, for a pass that will not be resumed. */
    public static Replay once(WorkflowMethod<?, ?> method, String id, History history) {
        return new Replay(method, id, history, false).start();
    }

    private Replay start() {
        Trace trace = ThreadContext.current().trace(host.mailContext());
        coroutine.start(() -> {
            try {
                runMethod(trace);
            } catch (RuntimeException | Error e) {
                broken = e;
            }
        });
        checkUnbroken();
        if (calls.expected() != null && !(stop instanceof Stop.Stuck)) {
            stop = calls.mismatch(describe(stop()), stop instanceof Stop.Threw(Throwable thrown) ? thrown : null);
        }
        return this;
    }

    private String describe(Stop at) {
        return switch (at) {
            case Stop.Waits(int index) -> {
                Call call = requireNonNull(calls.get(index));
                yield "waits for " + CallSequence.describe(call.kind(), call.name());
            }
            case Stop.WaitsForFirst _ -> "waits for the first of several forks";
            case Stop.Threw(Throwable thrown) -> "throws " + Fault.of(thrown).describe();
            case Stop.Continues _ -> "calls continueAs";
            case Stop.Returned _ -> "returns";
            case Stop.Stuck stuck -> stuck.reason();
        };
    }

    /** Returns whether what the method waits for has ended. */
    public boolean canGoOn() {
        return (stop instanceof Stop.Waits(int call) && hasEnded(call))
                || (stop instanceof Stop.WaitsForFirst first
                        && first.choice() < history.choices().size());
    }

    /** Runs the method to its next stop, or returns false if that takes a new pass. */
    public boolean resume() {
        boolean resumed = coroutine.resume();
        checkUnbroken();
        return resumed;
    }

    /** Crashes the turn if the method's thread could not even record its stop, as when memory is short (G11). */
    private void checkUnbroken() {
        switch (broken) {
            case null -> {}
            case Error error -> throw error;
            default ->
                throw new IllegalStateException("The method of " + host.run(id).path() + " could not run", broken);
        }
    }

    /** Gives up the method's thread, if it still has one (W4). */
    public void releaseThread() {
        coroutine.end();
    }

    /** Returns where the method stopped. */
    public Stop stop() {
        return requireNonNull(stop);
    }

    /** Returns the call at a position, or null if the method has not come that far. */
    public @Nullable Call call(int index) {
        return calls.get(index);
    }

    /** Returns whether the method has been given the outcome of the call at a position. */
    public boolean hasJoined(int index) {
        return joined.get(index);
    }

    /** Returns the steps whose failures the method has been given, in that order. Do not change the list. */
    public List<Entry> caught() {
        return caught;
    }

    /** Returns what the method has published. */
    public Publications published() {
        return published;
    }

    // ---- The method's side

    private void runMethod(Trace trace) {
        ThreadContext context = ThreadContext.current();
        context.runBackgroundWork(new RunWork(Target.of(host.run(id))), trace);
        context.holdOutputs(new NoEffects(this));
        thread = Thread.currentThread();
        beginWatch();
        try {
            Stop end = method.call(new ReplayContext(this), history.input());
            if (!halted) {
                stop = end;
            }
        } catch (Throwable thrown) {
            if (!halted) {
                stop = new Stop.Stuck("The method cannot run", thrown); // in case judging fails too
                stop = method.judge(thrown);
            }
        } finally {
            thread = null;
            endWatch();
        }
    }

    private void beginWatch() {
        watch = host.mailContext().watch(() -> "The method of " + host.run(id).path());
    }

    private void endWatch() {
        if (watch != null) {
            watch.close();
            watch = null;
        }
    }

    boolean isMethodThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Throws unless the method itself is calling, and may go on. */
    void checkInMethod() {
        if (!isMethodThread()) {
            throw Misuse.state("The run \"" + id + "\" of " + host.workflow() + " was used outside its method. A step"
                    + " or an undo cannot call the WorkflowContext, or wait for a fork.");
        } else if (halted) {
            throw unwind();
        }
    }

    /** Ends the pass, and returns the error that unwinds the method. */
    Error halt(Stop at) {
        stop = at;
        return halt();
    }

    private Error halt() {
        halted = true;
        coroutine.finish();
        return unwind();
    }

    /** A loop that catches {@code Throwable} cannot be left by throwing. So in the end, the call does not return. */
    private Error unwind() {
        if (++unwinds > MAX_UNWINDS) {
            endWatch();
            coroutine.abandon();
        }
        return new Suspension();
    }

    /** Counts an exception that the method gets without making progress, and ends a loop that keeps catching those. */
    void countFutile(RuntimeException thrown) {
        checkInMethod();
        if (++futileThrows == MAX_FUTILE_THROWS) {
            throw halt(new Stop.Stuck(
                    "The method keeps catching " + Fault.of(thrown).describe()
                            + ", in a loop that makes no new call. Deploy a fix, or cancel the run (W5).",
                    thrown));
        }
    }

    /** Returns the time that the method sees. */
    long now() {
        return now;
    }

    /** Adds a call, and returns its position. */
    int add(Call call) {
        if (calls.expected() == null) {
            childBytes += call instanceof Call.Child child ? child.input().length : 0;
            checkLimits();
        }
        if (!calls.add(call)) {
            throw halt(calls.mismatch("calls " + CallSequence.describe(call.kind(), call.name()), null));
        }
        futileThrows = 0;
        if (!(call instanceof Call.Marker)) {
            published.called();
        }
        return calls.size() - 1;
    }

    private void checkLimits() {
        if (calls.size() + choices >= History.MAX_CALLS || history.bytes() + childBytes > History.MAX_BYTES) {
            throw halt(new Stop.Threw(new IllegalStateException("A run may make " + History.MAX_CALLS
                    + " calls, and hold " + (History.MAX_BYTES >> 20) + " MiB of results and signals. Call continueAs"
                    + " now and then, or spread the work over child workflows.")));
        }
    }

    /** Notes a value that the method publishes. */
    void publish(Publication value) {
        published.add(value);
        if (published.bytes() > MAX_PUBLISHED_BYTES) {
            throw halt(new Stop.Stuck(
                    "The method publishes over " + (MAX_PUBLISHED_BYTES >> 20)
                            + " MiB without waiting for anything. Publish that much from a step.",
                    null));
        }
    }

    private boolean hasEnded(int call) {
        return call < history.entries().size() && !history.entries().get(call).isOpen();
    }

    /** Waits for a call to end, and notes that the method has its outcome. */
    Entry join(int call) {
        if (!hasEnded(call) || history.entries().get(call).state() == State.CANCELLED) {
            pause(new Stop.Waits(call), lingerNanos(calls.get(call)));
        }
        Entry entry = ended(call);
        if (entry.state() == State.FAILED && entry.kind() == Kind.STEP && !joined.get(call)) {
            caught.add(entry);
        }
        joined.set(call);
        return entry;
    }

    /** Waits for the first of several calls to end, and returns its position. */
    int first(List<Integer> candidates) {
        if (choices >= history.choices().size()) {
            checkLimits();
            pause(new Stop.WaitsForFirst(choices, candidates), lingerNanos(null));
        }
        int chosen = history.choices().get(choices++);
        if (!candidates.contains(chosen)) {
            Entry entry = history.entries().get(chosen);
            throw halt(new Stop.Stuck(
                    "The replay does not match the record: flow.first returned "
                            + CallSequence.describe(entry.kind(), entry.name())
                            + ", which the method no longer gives it (W3)",
                    null));
        }
        published.called();
        return ended(chosen).index();
    }

    private Entry ended(int call) {
        Entry entry = history.entries().get(call);
        now = Math.max(now, entry.endedAt());
        published.joined();
        return entry;
    }

    private void pause(Stop at, long lingerNanos) {
        stop = at;
        endWatch();
        if (!coroutine.pause(mayLinger ? lingerNanos : 0)) {
            throw halt();
        }
        beginWatch();
        childBytes = 0;
    }

    /**
     * Returns how long the method keeps its thread for a call. That grows with what a replay would cost, so a run either
     * goes on with no replay, or has waited far longer than the replay takes. After it, the run holds no thread (W4).
     */
    private long lingerNanos(@Nullable Call call) {
        long nanos = Math.min((calls.size() + (long) choices) * LINGER_NANOS_PER_CALL, IDLE.toNanos());
        return switch (call) {
            case Call.Work _ -> Math.max(nanos, STEP_LINGER_NANOS);
            case Call.Sleep sleep when sleep.due(now) - now > nanos / 1000 -> 0;
            case null, default -> nanos;
        };
    }
}
