package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetters;
import dev.troupe.core.annotation.Internal;
import dev.troupe.core.schedule.Roster;
import dev.troupe.core.schedule.Stripes;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.core.spi.thread.WatchedCall;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What all mail in one system shares: the scheduler, the dead letters, the observers, and whether it is closing. */
public final class MailContext {
    private final TaskScheduler scheduler;
    private final TimeLimits limits;
    private final DeadLetterOffice deadLetters;
    private final Map<Class<?>, Object> services = new ConcurrentHashMap<>();
    private final LogLimit observerLog;
    private final Stripes stripes;
    private final Callbacks[] callbacks;
    private final Roster<WatchedCall> calls;
    private volatile @Nullable Observer observer;
    private volatile boolean closing;
    private volatile boolean intercepting; // closing, or an observer sees what is sent; so a sender checks one field

    private volatile @Nullable Measurements measurements; // null while the meter is off

    /** Activations that a sender had no stack or memory left to start, as {envelope, more}. Guarded by this. */
    @Internal
    public Object @Nullable [] pendingActivations;

    // Guarded by this.
    private final List<Observer> observers = new ArrayList<>();
    private final Set<ThreadContext> turns = new LinkedHashSet<>();
    private long handledBefore; // by runners that have ended
    private long idleCountBefore;

    /** Creates the context of a system. */
    @Internal
    public MailContext(TaskScheduler scheduler, TimeLimits limits) {
        this.scheduler = scheduler;
        this.limits = limits;
        stripes = scheduler.stripes();
        calls = new Roster<>(stripes);
        callbacks = new Callbacks[stripes.count()];
        Arrays.setAll(callbacks, _ -> new Callbacks(this));
        deadLetters = new DeadLetterOffice(this);
        observerLog = new LogLimit(LoggerFactory.getLogger(Observer.class), "failed observers", scheduler.timeouts());
    }

    /** Returns the source of threads, waits, time and chance. */
    public Scheduler scheduler() {
        return scheduler;
    }

    /** Returns the time limits. */
    public TimeLimits limits() {
        return limits;
    }

    /** Returns the dead letters. */
    public DeadLetters deadLetters() {
        return deadLetters;
    }

    DeadLetterOffice deadLetterOffice() {
        return deadLetters;
    }

    /** Returns the system's one object of a class, which the factory makes on first use. */
    public <S> S service(Class<S> type, Function<MailContext, S> factory) {
        return type.cast(services.computeIfAbsent(type, _ -> factory.apply(this)));
    }

    /** Returns the scheduler as the core itself uses it. */
    @Internal
    public TaskScheduler taskScheduler() {
        return scheduler;
    }

    /** Returns the meter's hooks, or null while it is off. */
    @Internal
    public @Nullable Measurements measurements() {
        return measurements;
    }

    /** Switches the meter on, or with null, off. */
    @Internal
    public synchronized void measureWith(@Nullable Measurements hooks) {
        observers.removeIf(Measurements.class::isInstance);
        if (hooks != null) {
            observers.add(hooks);
        }
        measurements = hooks;
        observersChanged();
    }

    /** Logs how many dead letters went unlogged. */
    @Internal
    public void flushLog() {
        deadLetters.flushLog();
    }

    /** Returns all observers as one, or null if there is none. */
    public @Nullable Observer observer() {
        return observer;
    }

    /** Adds an observer. What it throws is logged, and changes nothing else. */
    public void observe(Observer added) {
        observeUnguarded(guard(added));
    }

    /** Returns an observer that logs what the given one throws. */
    @Internal
    public Observer guard(Observer observer) {
        return new GuardedObserver(observer, observerLog);
    }

    /**
     * Adds an observer that throws only on purpose: from {@code sending} to the sender, and from {@code turnStarting}
     * to crash the actor.
     */
    @Internal
    public synchronized void observeUnguarded(Observer added) {
        observers.add(added);
        observersChanged();
    }

    /** Removes an observer. A turn whose start it saw still tells it of the end. */
    public synchronized void unobserve(Observer removed) {
        observers.removeIf(each -> each.equals(removed) || each.equals(guard(removed)));
        observersChanged();
    }

    private void observersChanged() {
        observer = observers.stream().reduce(Observers::new).orElse(null);
        intercepting = closing || observers.stream().anyMatch(each -> !(each instanceof Measurements));
    }

    /** Starts a trace (G9). */
    public Trace newTrace() {
        Observer current = observer;
        Trace started = current == null ? null : current.startTrace();
        return started != null ? started : Trace.random(scheduler.random());
    }

    /** Refuses mail from outside the system from now on (G10). */
    @Internal
    public synchronized void refuseOutsiders() {
        closing = true;
        intercepting = true;
    }

    /** Returns whether outside mail is refused. */
    public boolean isClosing() {
        return closing;
    }

    boolean isIntercepting() {
        return intercepting;
    }

    boolean admit(Target<?> target, Envelope envelope, ThreadContext context) {
        Observer current = observer;
        if (current != null) {
            current.sending(target, envelope, context);
        }
        return !closing || context.isInside(this);
    }

    /** Wakes a thread that is in {@link ThreadContext#await}. */
    public void unpark(Thread thread) {
        ThreadContext.current().woke(thread);
        scheduler.unpark(thread);
    }

    /**
     * Has the watchdog watch a call into user code that this thread is about to make outside a turn.
     *
     * @param name starts the warning, as in "The projector of orders"; the watchdog's thread calls it
     */
    public WatchedCall watch(Supplier<String> name) {
        Roster<WatchedCall>.Line line = calls.newLine();
        var call = new WatchedCall(name, line::erase);
        line.write(call);
        return call;
    }

    /** Returns the calls that are being watched. */
    @Internal
    public List<WatchedCall> watchedCalls() {
        return calls.list();
    }

    /**
     * Blocks until a condition holds, which is checked after each {@link #unpark} and now and then without one.
     *
     * @param what completes "It waits for ..."
     */
    public Wait.Outcome await(String what, long timeoutNanos, BooleanSupplier condition) {
        if (condition.getAsBoolean()) {
            return Wait.Outcome.OVER;
        }
        var wait = new Wait() {
            @Override
            public boolean getAsBoolean() {
                return condition.getAsBoolean();
            }

            @Override
            public String describe() {
                return what;
            }
        };
        return ThreadContext.current().await(this, wait, scheduler.timeouts().nanoTime(), timeoutNanos);
    }

    /** Runs user code on a fresh virtual thread. */
    public Thread fork(Runnable work) {
        return started(scheduler.fork(observed(work)));
    }

    /** Like {@link #fork}; see {@link Scheduler#forkAbandonable}. */
    public Thread forkAbandonable(Runnable work) {
        return started(scheduler.forkAbandonable(observed(work)));
    }

    /** Tells the observers when the thread ends, in case it became {@link BackgroundWork}. */
    private Runnable observed(Runnable work) {
        if (observer == null) {
            return work;
        }
        return () -> {
            try {
                work.run();
            } finally {
                ThreadContext.current().end();
            }
        };
    }

    private static Thread started(Thread thread) {
        ThreadContext.current().woke(thread);
        return thread;
    }

    /** Completes a user's future, on a thread where its callbacks may block. */
    public void callBack(Runnable completion) {
        callbacks[stripes.current()].add(completion);
    }

    /** Starts another thread for the queued completions, since a simulation has killed the one that was on its way. */
    @Internal
    public void resumeCallbacks() {
        for (Callbacks stripe : callbacks) {
            fork(stripe);
        }
    }

    /** Starts the activations that senders could not start. It runs after such a crash, and now and then. */
    @Internal
    public void startPendingActivations() {
        Object[] pending;
        synchronized (this) {
            pending = pendingActivations;
            pendingActivations = null;
        }
        for (; pending != null; pending = (Object[]) pending[1]) {
            var first = (Envelope) pending[0];
            first.receiver().activate(first, ThreadContext.current());
        }
    }

    synchronized void register(ThreadContext context) {
        turns.add(context);
    }

    synchronized void unregister(ThreadContext context) {
        if (turns.remove(context)) {
            handledBefore += context.handled();
            idleCountBefore += context.idleCount();
        }
    }

    /** Returns the threads that run this system's actors, whether or not they are in a turn now. */
    public synchronized List<ThreadContext> turns() {
        return List.copyOf(turns);
    }

    /** Returns how many messages have been handled. */
    public synchronized long handled() {
        return handledBefore + turns.stream().mapToLong(ThreadContext::handled).sum();
    }

    /**
     * Returns a number that changes before any actor goes idle. If it is the same before and after a visit that finds
     * each actor idle, then all were idle at once.
     */
    @Internal
    public synchronized long idleCount() {
        return idleCountBefore
                + turns.stream().mapToLong(ThreadContext::idleCount).sum();
    }
}
