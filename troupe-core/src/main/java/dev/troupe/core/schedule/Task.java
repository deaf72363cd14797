package dev.troupe.core.schedule;

/** One activation: a run of turns of one actor. */
public abstract class Task {
    /** Creates a task. */
    protected Task() {}

    /** Runs until there is nothing left to do, or the runner's budget or time is used up. */
    public abstract void run(TaskRunner runner);

    /** Returns what is known of how tasks like this one behave. */
    public abstract BlockingProfile blockingProfile();
}
