package dev.troupe.core.schedule;

/** Somewhere to run tasks. */
public interface Lane {
    /** Has the task run soon. It never blocks, and any thread may call it. */
    void activate(Task task);

    /** Gives up the lane's own thread, if it has one, after the running task. */
    void release();
}
