package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.concurrent.locks.LockSupport;

/** One platform thread that runs one actor. */
final class DedicatedThread implements TaskExecutor {
    private final TaskQueue tasks = new TaskQueue();
    private final Thread thread;
    private volatile boolean released;

    DedicatedThread(String name, Threads threads, TaskScheduler others) {
        thread = threads.platform(name, true, new OwnRunner(others));
        thread.start();
    }

    @Override
    public void activate(Task task) {
        Headroom.check();
        tasks.add(task);
        LockSupport.unpark(thread);
    }

    @Override
    public void release() {
        released = true;
        LockSupport.unpark(thread);
    }

    private final class OwnRunner extends TaskRunner implements Runnable {
        private static final int TURNS_BETWEEN_WAKING_SENDERS = 64;

        private final TaskScheduler others;

        OwnRunner(TaskScheduler others) {
            this.others = others;
            budget = TURNS_BETWEEN_WAKING_SENDERS;
        }

        @Override
        public void run() {
            RuntimeLoop.run(others, "an actor's platform thread", () -> !released, this::runNext);
            threadEnded();
        }

        private void runNext() {
            Task task = tasks.poll();
            if (task != null) {
                runGuarded(task, others);
            } else if (!Thread.interrupted()) {
                LockSupport.park(this);
            }
        }

        @Override
        public void activate(Task task) {
            others.activate(task);
        }

        @Override
        public void requeue(Task rest) {
            tasks.add(rest);
        }
    }
}
