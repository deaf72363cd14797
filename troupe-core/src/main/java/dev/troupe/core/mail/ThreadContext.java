package dev.troupe.core.mail;

import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.Clock;
import dev.troupe.core.schedule.Scheduler;
import dev.troupe.core.schedule.Sleeper;
import dev.troupe.core.schedule.TaskRunner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one thread is doing: an actor's turn, an errand for an actor, or neither. Only that thread changes it. Monitors
 * and counters read it from other threads, and accept stale values. As a sampler, it picks the thread's messages whose
 * wait is timed.
 */
public final class ThreadContext extends Sampler implements TaskRunner.Occupant {
    private static final Logger log = LoggerFactory.getLogger(ThreadContext.class);
    private static final ThreadLocal<ThreadContext> CURRENT = ThreadLocal.withInitial(ThreadContext::new);
    private static final long DOZE_NANOS = 10_000_000; // a doze may last this long on a busy machine
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 250_000_000;
    private static final @Nullable TurnCounts[] NO_TALLIES = {};
    private static final int TURNS_PER_FRAME = 4096;
    static final short NO_TYPE = -1;

    @Nullable
    Outputs outputs;

    /** Where the running turn is timed, if it is a sample. */
    @Nullable
    TurnCounts timed;

    private final Thread thread = Thread.currentThread();
    private @Nullable TaskRunner runner;
    private @Nullable MailContext mailContext; // the runner's
    private Frame frame = new Frame();
    private @Nullable Trace supplied;
    private @Nullable BackgroundWork backgroundWork;
    private @Nullable Sleeper sleeper;
    private @Nullable List<Runnable> deferred;
    private boolean sendingAskHolder;
    private long handled;
    private long rests;
    private volatile @Nullable TurnCounts[] tallies = NO_TALLIES; // by the index of the type
    private int type = NO_TYPE; // an index, since storing a reference for each message costs a collector's barrier

    /**
     * Holds the running turn's envelope. It is replaced now and then so that it never reaches the old generation, where
     * the collector has each store of a new object followed by a fence.
     */
    private static final class Frame {
        private @Nullable Envelope envelope;
    }

    private ThreadContext() {}

    /** Returns the calling thread's. */
    public static ThreadContext current() {
        return CURRENT.get();
    }

    /** Returns the calling thread's, which the runner runs for this system. */
    public static ThreadContext of(TaskRunner runner, MailContext mailContext) {
        if (runner.occupant instanceof ThreadContext context) {
            return context;
        }
        ThreadContext context = current();
        context.runner = runner;
        context.mailContext = mailContext;
        runner.occupant = context;
        mailContext.enrol(context);
        return context;
    }

    /** Runs an action in a trace. */
    public static <R extends @Nullable Object> R traced(Trace trace, Supplier<R> action) {
        ThreadContext context = current();
        Trace before = context.supplied;
        context.supplied = trace;
        try {
            return action.get();
        } finally {
            context.supplied = before;
        }
    }

    /** Makes the rest of this thread's life an errand in the given trace. */
    public void runBackgroundWork(BackgroundWork backgroundWork, Trace trace) {
        this.backgroundWork = backgroundWork;
        supplied = trace;
        enter(backgroundWork.owner(), trace);
    }

    private void enter(Target<?> actor, @Nullable Trace trace) {
        Observer observer =
                actor.mailContext().hasGate() ? actor.mailContext().observer() : null; // the meter ignores hooks
        if (observer != null) {
            defer(observer.entering(actor, trace));
        }
    }

    /** Returns the thread. */
    public Thread thread() {
        return thread;
    }

    /** Returns the envelope of the running turn, which is a {@link Signal} in a hook. */
    public @Nullable Envelope envelope() {
        return frame.envelope;
    }

    /** Returns the actor whose turn this is. */
    public @Nullable Mailbox<?> actor() {
        Envelope running = frame.envelope;
        return running == null ? null : running.mailbox;
    }

    /** Returns the trace that a message sent now continues, or null if it starts one. */
    public @Nullable Trace traceIfAny() {
        Envelope envelope = frame.envelope;
        if (supplied != null || envelope == null || mailContext == null) {
            return supplied;
        }
        return envelope.trace(mailContext);
    }

    /** Returns the trace that a message sent now belongs to. */
    public Trace trace(MailContext system) {
        Trace trace = traceIfAny();
        return trace != null ? trace : system.newTrace();
    }

    /** Diverts what this thread sends and answers, until this is called with null. */
    public void holdOutputs(@Nullable Outputs holder) {
        outputs = holder;
    }

    /** Returns what holds this thread's outputs, if anything does. */
    public @Nullable Outputs outputs() {
        return outputs;
    }

    /** Returns whether this thread works for one of the system's actors. */
    public boolean isInside(MailContext system) {
        return (frame.envelope != null && system.equals(mailContext))
                || (backgroundWork != null
                        && system.equals(backgroundWork.owner().mailContext()));
    }

    /** Begins a turn. */
    public void begin(Envelope opened) {
        frame.envelope = opened;
    }

    /** Begins a turn in which no handler runs, but a factory, a hook or a supervisor. */
    public void beginHook(Signal hook) {
        frame.envelope = hook;
        hook.mailbox().typeIndex = NO_TYPE; // the next instance may be of another class
        enter(hook.mailbox(), hook.traceIfAny());
    }

    /** Ends a turn, and leaves nothing of it for the next. */
    public void end() {
        if (deferred != null) {
            List<Runnable> actions = deferred;
            deferred = null;
            actions.forEach(Runnable::run);
        }
        frame.envelope = null;
        Thread.interrupted();
    }

    void answering(@Nullable Object value) {
        Observer observer = mailContext != null && mailContext.hasGate() ? mailContext.observer() : null;
        if (observer != null && frame.envelope != null && value != null) {
            observer.answering(frame.envelope.mailbox(), value);
        }
    }

    /** Counts a handled message, after its turn has ended. */
    public void countHandled() {
        if ((++handled & (TURNS_PER_FRAME - 1)) == 0) {
            frame = new Frame();
        }
        TurnCounts tally = tally();
        if (tally != null) {
            tally.handled++;
        }
    }

    /** The next turn may be another actor's, so the {@link Meter} must look up its type. */
    public void forgetType() {
        type = NO_TYPE;
    }

    /** Returns where the running turn is counted, if the meter has seen it. */
    @Nullable
    TurnCounts tally() {
        return type == NO_TYPE ? null : tallies[type];
    }

    /** Has the running turn counted by its actor's type, or returns null if this runner has yet to meet that type. */
    @Nullable
    TurnCounts countAs(Mailbox<?> actor) {
        int index = actor.typeIndex;
        @Nullable TurnCounts[] known = tallies;
        TurnCounts tally = index >= 0 && index < known.length ? known[index] : null;
        if (tally != null) {
            type = index;
        }
        return tally;
    }

    TurnCounts countAs(ActorType actorType) {
        int index = actorType.index;
        TurnCounts tally = index < tallies.length ? tallies[index] : null;
        if (tally == null) {
            tally = new TurnCounts(actorType);
            @Nullable TurnCounts[] more = Arrays.copyOf(tallies, Math.max(tallies.length, index + 1));
            more[index] = tally;
            tallies = more;
        }
        type = index;
        return tally;
    }

    Stream<TurnCounts> tallies() {
        return Arrays.stream(tallies).filter(Objects::nonNull);
    }

    /** Counts an attempt to give up a mailbox; see {@link MailContext#rests}. */
    public void countRest() {
        rests++;
    }

    long handled() {
        return handled;
    }

    long handled(ActorType actorType) {
        TurnCounts tally = actorType.index < tallies.length ? tallies[actorType.index] : null;
        return tally == null ? 0 : tally.handled;
    }

    long rests() {
        return rests;
    }

    @SuppressWarnings("ReferenceEquality")
    @Nullable
    TaskRunner runnerOf(MailContext system) {
        return mailContext == system ? runner : null;
    }

    void woke(Thread other) {
        if (runner != null) {
            runner.woke(other);
        }
    }

    Envelope wrap(Target<?> target, Object message) {
        if (backgroundWork == null || !backgroundWork.owner().equals(target)) {
            return Envelope.of(message, traceIfAny(), actor());
        }
        var report = new BackgroundWork.Report(message, supplied, backgroundWork);
        report.takeOver(Replies.in(message, null), null);
        return report;
    }

    boolean sendAskHolder(Target<?> target, Envelope carrier, long maxWaitNanos) {
        sendingAskHolder = true;
        try {
            return target.deliver(carrier, maxWaitNanos, this);
        } finally {
            sendingAskHolder = false;
        }
    }

    /** Puts an action off to the end of the turn, if the turn is in the middle of passing on an ask. */
    boolean deferIfSending(Runnable action) {
        if (!sendingAskHolder || frame.envelope == null) {
            return false;
        }
        defer(action);
        return true;
    }

    private void defer(Runnable action) {
        if (deferred == null) {
            deferred = new ArrayList<>();
        }
        deferred.add(action);
    }

    /**
     * Blocks until the wait is over. A worker hands on its place first, and an actor's wait joins the wait graph (G6).
     * Whoever ends the wait calls {@link MailContext#unpark}; the wait is also looked at now and then without that.
     *
     * @param startNanos when the timeout began, by {@link Scheduler#timeouts}
     */
    public Wait.Outcome await(MailContext system, Wait wait, long startNanos, long timeoutNanos) {
        if (wait.getAsBoolean()) {
            return Wait.Outcome.OVER;
        }
        Mailbox<?> actor = actor();
        if (actor == null) {
            return block(system, wait, null, startNanos, timeoutNanos);
        }
        actor.waitOn(wait);
        try {
            WaitGraph.check(actor, wait);
            return wait.getAsBoolean() ? Wait.Outcome.OVER : block(system, wait, actor, startNanos, timeoutNanos);
        } finally {
            actor.waitOn(null);
        }
    }

    private Wait.Outcome block(MailContext system, Wait wait, @Nullable Mailbox<?> actor, long start, long timeout) {
        Scheduler scheduler = system.scheduler();
        if (runner != null) {
            runner.stepAside();
        }
        if (scheduler.spin(wait)) {
            return Wait.Outcome.OVER;
        }
        wait.beforePark();
        if (timeout > DOZE_NANOS) {
            if (sleeper == null) {
                sleeper = new Sleeper();
            }
            scheduler.doze(sleeper, wait);
        }
        Clock clock = scheduler.timeouts();
        boolean warned = actor != null || wait instanceof Ask<?>; // the watchdog, or the timeout, tells of those
        // An ask that ends wakes its asker, so only one that may be part of a cycle has anything to look at.
        long first = actor == null && wait instanceof Ask<?> ? LONGEST_PAUSE_NANOS : FIRST_PAUSE_NANOS;
        for (long pause = first; !wait.getAsBoolean(); pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            long waited = clock.nanoTime() - start;
            if (thread.isInterrupted()) {
                return Wait.Outcome.INTERRUPTED;
            } else if (waited >= timeout) {
                return Wait.Outcome.TIMEOUT;
            } else if (actor != null) {
                WaitGraph.check(actor, wait);
            } else if (!warned && waited > Target.nanos(system.limits().stuck(), "limit")) {
                warned = true;
                log.warn("{} is stuck: it has waited {} ms for {}", thread, waited / 1_000_000, wait.describe());
            }
            if (!wait.getAsBoolean()) {
                scheduler.poll(pause, timeout - waited);
            }
        }
        return Wait.Outcome.OVER;
    }

    @Override
    public @Nullable BlockingProfile blockingProfile() {
        Mailbox<?> actor = actor();
        return actor == null ? null : actor.settings().blockingProfile();
    }

    @Override
    public void vacate() {
        if (mailContext != null) {
            mailContext.withdraw(this);
        }
    }
}
