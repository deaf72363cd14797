package dev.troupe.core.schedule;

import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The task that a {@link Worker} runs next, unless the monitor takes it away because the running turn goes on for long.
 *
 * <p>The worker replaces this object now and then so that it never reaches the old generation, where the collector has
 * each store of a new object followed by a fence.
 */
final class RunNextSlot {
    // I1: a task is taken once: by an exchange, or by the worker while the monitor keeps off (I2). An exchange each
    //     time would be a sixth of what a message costs.
    // I2: the worker sets `claimed` and then reads `wanted`; the monitor sets `wanted` and then reads `claimed`. So at
    //     least one sees the other. The worker's fence is the compare-and-set with which its task ends: the write is
    //     released before it, and a volatile read cannot pass it. That takes a successful one, and rests on how a JVM
    //     compiles it: a locked instruction on x86, and on AArch64 a releasing store, which follows all earlier writes
    //     and precedes any later acquiring load.

    private static final VarHandle TASK = Handles.field(RunNextSlot.class, "task", Task.class);
    private static final VarHandle CLAIMED = Handles.field(RunNextSlot.class, "claimed", boolean.class);

    volatile @Nullable Task task;
    private volatile boolean claimed; // written by the worker
    private volatile boolean wanted; // written by the monitor

    /** The worker only, and only while this is empty. */
    void fill(Task next) {
        TASK.setRelease(this, next); // partner: exchange
    }

    /** The worker's next call is {@link #take}, or else {@link #takeClaimed} after a compare-and-set that succeeded. */
    void claim() {
        CLAIMED.setRelease(this, true); // partner: steal
    }

    /** The worker only, between tasks. */
    @Nullable
    Task takeClaimed() {
        if (!claimed || wanted) {
            return take();
        }
        Task taken = task;
        TASK.setRelease(this, (Task) null);
        CLAIMED.setRelease(this, false); // partner: steal, which then finds the task gone
        return taken;
    }

    /** The worker only, at any time. */
    @Nullable
    Task take() {
        if (claimed) {
            CLAIMED.setRelease(this, false); // partner: steal
        }
        return exchange();
    }

    /** The monitor only. It gets nothing if the worker is about to take the task itself. */
    @Nullable
    Task steal() {
        if (task == null) {
            return null;
        }
        wanted = true;
        Task stolen = claimed ? null : exchange();
        wanted = false;
        return stolen;
    }

    private @Nullable Task exchange() {
        return task == null ? null : (Task) TASK.getAndSet(this, (Task) null);
    }
}
