package dev.troupe.lincheck;

import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.schedule.UntimedWait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Liveness;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** Has no threads and no time: it only queues tasks, for Lincheck's threads to run. */
final class QueueScheduler implements TaskScheduler, Clock {
    private final Liveness liveness = new Liveness();
    final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    final Queue<Runnable> alarms = new ConcurrentLinkedQueue<>();
    private volatile long nanos;

    /** Runs one activation, if there is one. */
    boolean runTask() {
        Task task = tasks.poll();
        if (task != null) {
            task.run(new TaskRunner() {
                @Override
                public void activate(Task other) {
                    tasks.add(other);
                }

                @Override
                public void requeue(Task rest) {
                    tasks.add(rest);
                }
            });
        }
        return task != null;
    }

    /** Rings an alarm, if there is one, at a time by which all are due. */
    void ringAlarm() {
        nanos = Long.MAX_VALUE / 2;
        Runnable alarm = alarms.poll();
        if (alarm != null) {
            alarm.run();
        }
    }

    @Override
    public void activate(Task task) {
        tasks.add(task);
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable action) {
        alarms.add(action);
        return () -> alarms.remove(action);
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
    public long nanoTime() {
        return nanos;
    }

    @Override
    public Instant now() {
        return Instant.EPOCH;
    }

    @Override
    public Liveness liveness() {
        return liveness;
    }

    @Override
    public RandomGenerator random() {
        return () -> 1;
    }

    @Override
    public TaskExecutor dedicate(String name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Thread fork(Runnable work) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Thread forkAbandonable(Runnable work) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void abandonCurrentThread() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Thread forkPlatform(String name, Runnable work) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean spin(BooleanSupplier over) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void parkUntimed(UntimedWait self, BooleanSupplier over) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void park(long parkNanos) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void unpark(Thread thread) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void interrupt(Thread thread) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close(long graceNanos) {
        throw new UnsupportedOperationException();
    }
}
