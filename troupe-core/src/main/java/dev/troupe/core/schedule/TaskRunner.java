package dev.troupe.core.schedule;

import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The thread that runs a task, as the task sees it. Only that thread calls its methods. */
public abstract class TaskRunner extends Padded {
    /** State that tasks keep per runner. */
    public interface ThreadState {
        /**
         * Returns the blocking profile of the running task, if there is one. Another thread calls this, and accepts a
         * stale answer.
         */
        @Nullable
        BlockingProfile blockingProfile();

        /** Returns how many messages the runner has handled. Another thread calls this, and accepts a stale answer. */
        long handled();

        /** The runner will run no more tasks. */
        void threadEnded();
    }

    /** Set by the first task that runs here. */
    public volatile @Nullable ThreadState threadState;

    /** Asks the running task to end after its current turn. */
    protected volatile boolean timeUp;

    /** How many turns the running task may take. */
    protected int budget = Integer.MAX_VALUE;

    // These are made beforehand, since they are needed when there is no memory.
    private final BooleanSupplier hasUnfinished = this::hasUnfinished;
    private final Runnable resumeUnfinished = this::resume;
    private static final String NAME = "the runtime's work between two turns";

    private @Nullable Task unfinished;

    /** Creates a runner. */
    protected TaskRunner() {}

    /** Returns whether a task that has taken this many turns should make way. */
    public final boolean shouldEnd(int turns) {
        return turns >= budget || timeUp;
    }

    /** See {@link ThreadState#handled}. */
    final long handled() {
        ThreadState state = threadState;
        return state == null ? 0 : state.handled();
    }

    /** Has another task run soon, perhaps next on this thread. */
    public abstract void activate(Task task);

    /** Like {@link #activate(Task)}, from a turn of the given sender. */
    public void activate(Task task, Task.@Nullable Owner sender) {
        activate(task);
    }

    /** Has the rest of the running task, which is about to return, run after others have had their chance. */
    public abstract void requeue(Task rest);

    /** Queues the task that was to run next on this thread, since the running one goes on to another turn. */
    public void flush() {}

    /**
     * The running task is about to try the compare-and-set that makes its owner idle. If that fails, it calls {@link
     * #flush}.
     */
    public void aboutToEnd(Task.Owner owner) {}

    /** This thread is about to wait, so another should take over its work. */
    public void releasePlace() {}

    /** The running task has unparked a thread. */
    public void woke(Thread thread) {}

    /** Other threads finish what the running task began, so spinning for more work would only slow them. */
    public void passedWorkOn() {}

    /** The running task has caught up with a stream of mail. Returns true after giving the sender time to get ahead. */
    public boolean awaitMoreMail() {
        return false;
    }

    /** Notes where the running task, which is about to throw, can be resumed. The first such note counts. */
    public final void failedAt(Task position) {
        if (unfinished == null) {
            unfinished = position;
        }
    }

    /**
     * Runs a task. If the runtime itself fails in it, as when the heap is full, it resumes the task until it is
     * through.
     */
    protected final void runGuarded(Task task, Scheduler scheduler) {
        try {
            task.run(this);
        } catch (Throwable e) {
            MemoryReserve.awaitMemory();
            RuntimeLoop.report(NAME, e);
            RuntimeLoop.run(scheduler, NAME, hasUnfinished, resumeUnfinished);
        }
    }

    private boolean hasUnfinished() {
        return unfinished != null;
    }

    private void resume() {
        releasePlace();
        Task task = Objects.requireNonNull(unfinished);
        unfinished = null;
        task.resume(this);
    }

    /** Tells the thread's state that this runner has ended. */
    protected final void threadEnded() {
        if (threadState != null) {
            threadState.threadEnded();
        }
    }
}
