package dev.troupe.core.spi.mail;

import dev.troupe.core.annotation.Internal;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.schedule.Padded;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.schedule.UntimedWait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one thread is doing: an actor's turn, background work for an actor, or neither. Only that thread changes it. The
 * watchdog and counters read it from other threads, and accept stale values.
 */
public final class ThreadContext extends Padded implements TaskRunner.ThreadState {
    private static final Logger log = LoggerFactory.getLogger(ThreadContext.class);
    private static final ThreadLocal<ThreadContext> CURRENT = ThreadLocal.withInitial(ThreadContext::new);
    private static final long UNTIMED_PARK_NANOS = 10_000_000; // a wait may last this long on a busy machine
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 250_000_000;
    private static final int MISSES_PER_REMEMBERED_CLASS = 64;
    private static final int TURNS_PER_FRAME = 4096;

    /** As the index of a type: the meter has not looked it up. */
    @Internal
    public static final short NO_TYPE = -1;

    @Nullable
    Outputs outputs;

    /** The meter's state for this thread, once it has seen it. */
    @Internal
    public Measurements.@Nullable PerThread measurements;

    /** The type of the running turn's actor. It is an index, since storing a reference costs a collector's barrier. */
    @Internal
    public int typeIndex = NO_TYPE;

    private final Thread thread = Thread.currentThread();
    private @Nullable TaskRunner runner;
    private @Nullable MailContext mailContext; // the runner's
    private Frame frame = new Frame();
    private @Nullable Trace supplied;
    private @Nullable BackgroundWork backgroundWork;
    private @Nullable UntimedWait untimedWait;
    private @Nullable List<Runnable> deferred;
    private @Nullable Class<?> classWithoutReplies;
    private int classMisses;
    private boolean sendingAskHolder;
    private long handled;
    private long idleCount;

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

    /** Like {@link #current}, but it waits for memory if the thread has none yet. */
    static ThreadContext awaitCurrent() {
        while (true) {
            try {
                return current();
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
    }

    /** Returns the calling thread's, which the runner runs for this system. */
    @Internal
    public static ThreadContext of(TaskRunner runner, MailContext mailContext) {
        if (runner.threadState instanceof ThreadContext context) {
            return context;
        }
        while (true) {
            try {
                ThreadContext context = current();
                mailContext.register(context);
                context.runner = runner;
                context.mailContext = mailContext;
                runner.threadState = context;
                return context;
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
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

    /** Makes the rest of this thread's life background work in the given trace. */
    public void runBackgroundWork(BackgroundWork backgroundWork, Trace trace) {
        this.backgroundWork = backgroundWork;
        supplied = trace;
        enter(backgroundWork.owner(), trace);
    }

    private void enter(Target<?> actor, @Nullable Trace trace) {
        Observer observer =
                actor.mailContext().isIntercepting() ? actor.mailContext().observer() : null; // the meter ignores hooks
        if (observer != null) {
            defer(observer.entering(actor, trace));
        }
    }

    /** Returns the thread. */
    public Thread thread() {
        return thread;
    }

    /** Returns the envelope of the running turn, which has no message in a hook. */
    public @Nullable Envelope envelope() {
        return frame.envelope;
    }

    /** Returns the actor whose turn this is. */
    public @Nullable LocalActor<?> actor() {
        Envelope running = frame.envelope;
        return running == null ? null : running.receiver;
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
    @Internal
    public void begin(Envelope opened) {
        frame.envelope = opened;
    }

    /** Begins a turn in which no handler runs, but a factory, a hook or a supervisor. */
    @Internal
    public void beginHook(Envelope hook) {
        frame.envelope = hook;
        hook.receiver().typeIndex = NO_TYPE; // the next instance may be of another class
        enter(hook.receiver(), hook.traceIfAny());
    }

    /** Ends a turn, and leaves nothing of it for the next. */
    @Internal
    public void end() {
        if (deferred != null) {
            runDeferred(deferred);
        }
        frame.envelope = null;
        Thread.interrupted();
    }

    private void runDeferred(List<Runnable> actions) {
        deferred = null;
        for (int i = 0; i < actions.size(); i++) {
            RuntimeLoop.runOnce("the end of a turn", actions.get(i));
        }
    }

    void answering(@Nullable Object value) {
        Observer observer = mailContext != null && mailContext.isIntercepting() ? mailContext.observer() : null;
        if (observer != null && frame.envelope != null && value != null) {
            observer.answering(frame.envelope.receiver(), value);
        }
    }

    /** Counts a handled message, after its turn has ended. */
    @Internal
    public void countHandled() {
        if ((++handled & (TURNS_PER_FRAME - 1)) == 0) {
            frame = new Frame();
        }
        if (typeIndex != NO_TYPE && measurements != null) {
            measurements.countHandled(typeIndex);
        }
    }

    /** The next turn may be another actor's, so the meter must look up its type. */
    @Internal
    public void forgetType() {
        typeIndex = NO_TYPE;
    }

    /** Counts an attempt to give up a receiver; see {@link MailContext#idleCount}. */
    @Internal
    public void countIdle() {
        idleCount++;
    }

    @Override
    @Internal
    public long handled() {
        return handled;
    }

    long idleCount() {
        return idleCount;
    }

    @SuppressWarnings("ReferenceEquality")
    @Internal
    public @Nullable TaskRunner runnerOf(MailContext system) {
        return mailContext == system ? runner : null;
    }

    /** Says that other threads finish what this turn began, as a store does. The worker then leaves them its core. */
    public void passedWorkOn() {
        if (runner != null) {
            runner.passedWorkOn();
        }
    }

    void woke(Thread other) {
        if (runner != null) {
            runner.woke(other);
        }
    }

    Envelope wrap(Target<?> target, Object message) {
        if (backgroundWork == null || !backgroundWork.owner().equals(target)) {
            return isKnownWithoutReplies(message)
                    ? new Envelope(message, traceIfAny())
                    : Envelope.of(message, traceIfAny(), actor());
        }
        var report = new BackgroundWork.Report(message, supplied, backgroundWork);
        report.takeOver(Replies.in(message, null), null);
        return report;
    }

    /** Remembers one class, since the look-up is a tenth of a tell. Seldom, since that store costs a fence. */
    private boolean isKnownWithoutReplies(Object message) {
        if (message.getClass() == classWithoutReplies) {
            return true;
        }
        if ((++classMisses & (MISSES_PER_REMEMBERED_CLASS - 1)) == 0 && Replies.areRuledOutIn(message)) {
            classWithoutReplies = message.getClass();
        }
        return false;
    }

    boolean sendAskHolder(Target<?> target, Envelope envelope, long maxWaitNanos) {
        sendingAskHolder = true;
        try {
            return target.deliver(envelope, maxWaitNanos, this);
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
        LocalActor<?> actor = actor();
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

    private Wait.Outcome block(MailContext system, Wait wait, @Nullable LocalActor<?> actor, long start, long timeout) {
        TaskScheduler scheduler = system.taskScheduler();
        if (runner != null) {
            runner.releasePlace();
        }
        // A sender that spins for room would take each place as it frees, and the mailbox's cache line with it.
        if (!(wait instanceof Wait.ForRoom) && scheduler.spin(wait)) {
            return Wait.Outcome.OVER;
        }
        wait.beforePark();
        if (timeout > UNTIMED_PARK_NANOS) {
            if (untimedWait == null) {
                untimedWait = new UntimedWait();
            }
            scheduler.parkUntimed(untimedWait, wait);
        }
        Clock clock = scheduler.timeouts();
        boolean warned = actor != null || wait instanceof Ask<?>; // the watchdog or the timeout reports those
        // An ask wakes its asker when it ends, so frequent checks are needed only to find a cycle of actors.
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
    @Internal
    public @Nullable BlockingProfile blockingProfile() {
        LocalActor<?> actor = actor();
        return actor == null ? null : actor.blockingProfile();
    }

    @Override
    @Internal
    public void threadEnded() {
        if (mailContext != null) {
            mailContext.unregister(this);
        }
        if (measurements != null) {
            measurements.threadEnded();
        }
    }
}
