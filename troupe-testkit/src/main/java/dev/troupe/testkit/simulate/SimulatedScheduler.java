package dev.troupe.testkit.simulate;

import dev.troupe.AskException;
import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.schedule.UntimedWait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Liveness;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** One system's threads, waits, time and chance, all from the {@link Baton}. */
public final class SimulatedScheduler implements TaskScheduler, Clock {
    private static final long CLOSE_PAUSE_NANOS = 1_000_000;

    private final Liveness liveness = new Liveness();
    private final Baton baton;
    private final Machine machine;
    private final Set<Thread> forks = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Set<Deadline> deadlines = Collections.synchronizedSet(new LinkedHashSet<>());
    private volatile boolean closed;

    /** Creates the scheduler of a system on this machine. */
    public SimulatedScheduler(Baton baton, Machine machine) {
        this.baton = baton;
        this.machine = machine;
        machine.afterKill(this::abandonDeadlines);
    }

    @Override
    public Clock clock() {
        return this;
    }

    @Override
    public Clock timeouts() {
        return this;
    }

    @Override
    public boolean remind(long delayNanos, Runnable report) {
        return false;
    }

    @Override
    public long checkPeriod(long usualNanos, long quietNanos) {
        return machine.dateMayJump ? usualNanos : Math.max(usualNanos, quietNanos);
    }

    @Override
    public long nanoTime() {
        baton.enter();
        return baton.time().nanoTime();
    }

    @Override
    public Instant now() {
        baton.enter();
        return baton.time().now().plus(machine.clockSkew);
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable action) {
        var wanted = new AtomicBoolean(true); // it may be cancelled while it is due and waits for a worker
        Alarm alarm = baton.schedule(machine, delayNanos, () -> {
            if (wanted.get() && !closed) {
                action.run();
            }
        });
        if (action instanceof Deadline deadline) {
            deadlines.add(deadline);
            if (closed || machine.dead) {
                abandonDeadlines();
            }
        }
        return () -> {
            baton.enter();
            wanted.set(false);
            alarm.cancel();
            deadlines.remove(action);
        };
    }

    private void abandonDeadlines() {
        List<Deadline> open = List.copyOf(deadlines);
        deadlines.clear();
        open.forEach(Deadline::abandon);
    }

    @Override
    public Liveness liveness() {
        return liveness;
    }

    @Override
    public RandomGenerator random() {
        baton.enter();
        return baton.chance();
    }

    @Override
    public void activate(Task task) {
        baton.submit(OneTurnRunner.job(machine, task));
    }

    @Override
    public TaskExecutor dedicate(String name) {
        return this;
    }

    @Override
    public Thread fork(Runnable work) {
        // After a kill, only the outside still forks here, to complete its futures.
        return machine.dead
                ? baton.fork(baton.home(), "a callback", Executors.callable(work))
                : forkPlatform("piped work", work);
    }

    @Override
    public Thread forkAbandonable(Runnable work) {
        return fork(work);
    }

    @Override
    public void abandonCurrentThread() {
        baton.enter();
        forks.remove(Thread.currentThread());
        baton.abandon();
    }

    @Override
    public Thread forkPlatform(String name, Runnable work) {
        Thread thread = baton.fork(machine, name, () -> {
            work.run();
            baton.enter();
            return forks.remove(Thread.currentThread());
        });
        forks.add(thread);
        return thread;
    }

    @Override
    public boolean spin(BooleanSupplier over) {
        baton.progress(); // each wait begins here
        return false;
    }

    @Override
    public void parkUntimed(UntimedWait self, BooleanSupplier over) {}

    @Override
    public void park(long nanos) {
        baton.park(nanos);
    }

    @Override
    public void poll(long pauseNanos, long limitNanos) {
        baton.enter();
        if (machine.dead) {
            throw new AskException(
                    AskException.Reason.UNREACHABLE, true, "UNREACHABLE: The process was killed during the call", null);
        }
        baton.poll(Math.min(pauseNanos, limitNanos), limitNanos);
    }

    @Override
    public void unpark(Thread thread) {
        baton.unpark(thread);
    }

    @Override
    public void interrupt(Thread thread) {
        baton.interrupt(thread);
    }

    @Override
    public void close(long graceNanos) {
        closed = true;
        abandonDeadlines();
        if (!awaitForks(graceNanos / 2)) {
            List.copyOf(forks).forEach(this::interrupt);
            awaitForks(graceNanos / 2);
        }
    }

    private boolean awaitForks(long nanos) {
        forks.remove(Thread.currentThread());
        long end = baton.time().after(nanos);
        while (!forks.isEmpty() && nanoTime() < end && !Thread.currentThread().isInterrupted()) {
            poll(CLOSE_PAUSE_NANOS, end - nanoTime());
        }
        return forks.isEmpty();
    }
}
