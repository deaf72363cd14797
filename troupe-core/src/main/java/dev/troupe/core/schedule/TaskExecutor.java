package dev.troupe.core.schedule;

/** Somewhere to run tasks. */
public interface TaskExecutor {
    /** Has the task run soon. It never blocks, any thread may call it, and if it throws, the task is not queued. */
    void activate(Task task);

    /** Gives up the executor's own thread, if it has one, after the running task. */
    void release();
}
