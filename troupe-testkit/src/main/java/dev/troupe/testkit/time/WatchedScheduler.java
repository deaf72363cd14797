package dev.troupe.testkit.time;

import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.schedule.UntimedWait;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Liveness;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The real scheduler, which also knows when its system has come to rest, and may have a clock that is moved by hand. */
public final class WatchedScheduler implements TaskScheduler {
    private final TaskScheduler real;
    private final Clock clock;
    private final Set<Thread> forks = ConcurrentHashMap.newKeySet();
    private final Set<Thread> woken = ConcurrentHashMap.newKeySet(); // a platform thread's state shows that only later
    private final Map<Thread, Boolean> abandoned = Collections.synchronizedMap(new WeakHashMap<>());
    private final AtomicLong events = new AtomicLong(); // forks that ended or were woken

    /** Puts a scheduler on a manual clock, or with none, leaves it on its own. */
    public WatchedScheduler(TaskScheduler real, @Nullable Timetable manual) {
        this.real = real;
        clock = manual == null ? real.clock() : new ManualClock(manual);
    }

    /** An alarm with no delay is due already, so it rings without waiting for the clock to be moved. */
    private record ManualClock(Timetable time) implements Clock {
        @Override
        public long nanoTime() {
            return time.nanoTime();
        }

        @Override
        public Instant now() {
            return time.now();
        }

        @Override
        public long checkPeriod(long usualNanos, long quietNanos) {
            return Math.max(usualNanos, quietNanos);
        }

        @Override
        public Alarm schedule(long delayNanos, Runnable action) {
            if (delayNanos > 0) {
                return time.schedule(delayNanos, action);
            }
            action.run();
            return () -> {};
        }
    }

    /**
     * Returns what is still at work, or nothing if there was a moment at which each actor was idle or waited for another,
     * and all piped work was blocked. Two looks that see the same waits, with no actor going idle in between, prove that
     * moment, since a wait is never reused.
     */
    public List<String> atWork(SystemRuntime systemRuntime) {
        long progress = systemRuntime.mailContext().idleCount() + events.get();
        var busy = new ArrayList<String>();
        List<Wait> waits = look(systemRuntime, busy);
        if (busy.isEmpty()
                && (!look(systemRuntime, busy).equals(waits)
                        || systemRuntime.mailContext().idleCount() + events.get() != progress)) {
            busy.add("actors that keep sending each other mail");
        }
        return busy;
    }

    private List<Wait> look(SystemRuntime systemRuntime, List<String> busy) {
        forks.removeIf(thread -> !thread.isAlive() || abandoned.containsKey(thread));
        woken.retainAll(forks);
        forks.stream()
                .filter(thread -> woken.contains(thread) || thread.getState() == Thread.State.RUNNABLE)
                .forEach(thread -> busy.add(thread.isVirtual() ? "piped work" : thread.getName()));
        systemRuntime.extensions().stream()
                .filter(other -> !other.isAtRest())
                .forEach(other -> busy.add(other.toString()));
        var waits = new ArrayList<Wait>();
        systemRuntime.visit(cell -> {
            Wait wait = cell.waitingOn();
            if (wait != null && !wait.getAsBoolean()) {
                waits.add(wait);
            } else if (!cell.isIdle() && !cell.isSuspended()) {
                busy.add(cell.path());
            }
            return busy.isEmpty();
        });
        return waits;
    }

    @Override
    public Thread fork(Runnable work) {
        return watch(real::fork, work);
    }

    @Override
    public Thread forkAbandonable(Runnable work) {
        return watch(real::forkAbandonable, work);
    }

    @Override
    public void abandonCurrentThread() {
        abandoned.put(Thread.currentThread(), true);
        forks.remove(Thread.currentThread());
        events.incrementAndGet();
        real.abandonCurrentThread();
    }

    @Override
    public Thread forkPlatform(String name, Runnable work) {
        return watch(counted -> real.forkPlatform(name, counted), work);
    }

    private Thread watch(Function<Runnable, Thread> start, Runnable work) {
        Thread thread = start.apply(() -> {
            try {
                work.run();
            } finally {
                events.incrementAndGet();
            }
        });
        forks.add(thread);
        return thread;
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public Clock timeouts() {
        return real.timeouts();
    }

    @Override
    public Liveness liveness() {
        return real.liveness();
    }

    @Override
    public RandomGenerator random() {
        return real.random();
    }

    @Override
    public void activate(Task task) {
        real.activate(task);
    }

    @Override
    public TaskExecutor dedicate(String name) {
        return real.dedicate(name);
    }

    @Override
    public boolean spin(BooleanSupplier over) {
        return real.spin(over);
    }

    @Override
    public void parkUntimed(UntimedWait self, BooleanSupplier over) {
        if (!woken.remove(Thread.currentThread())) {
            real.parkUntimed(self, over);
            woken.remove(Thread.currentThread());
        }
    }

    @Override
    public void park(long nanos) {
        if (!woken.remove(Thread.currentThread())) {
            real.park(nanos);
            woken.remove(Thread.currentThread());
        }
    }

    @Override
    public void unpark(Thread thread) {
        if (!thread.isVirtual() && forks.contains(thread)) {
            woken.add(thread);
        }
        events.incrementAndGet();
        real.unpark(thread);
    }

    @Override
    public void interrupt(Thread thread) {
        real.interrupt(thread);
    }

    @Override
    public void close(long graceNanos) {
        real.close(graceNanos);
    }
}
