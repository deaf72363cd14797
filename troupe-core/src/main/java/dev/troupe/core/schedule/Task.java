package dev.troupe.core.schedule;

/** One activation: a run of turns of one actor. */
public abstract class Task {
    /** The actor whose turns a task runs. */
    public interface Owner {
        /** Reads the volatile variable that a task of this owner sets when it ends; see {@link RunNextSlot}. */
        boolean isIdle();
    }

    /** Creates a task. */
    protected Task() {}

    /** Runs until there is nothing left to do, or the runner's budget or time is used up. */
    public abstract void run(TaskRunner runner);

    /** Goes on after a failure, from the task that was given to {@link TaskRunner#failedAt}. */
    public abstract void resume(TaskRunner runner);

    /** Returns what is known of how tasks like this one behave. */
    public abstract BlockingProfile blockingProfile();
}
