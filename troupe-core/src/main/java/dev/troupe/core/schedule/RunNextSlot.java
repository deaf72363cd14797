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
    // I1: a task is taken once: by an atomic exchange, or by the worker with plain writes while the monitor keeps off.
    //     An exchange each time would be a sixth of what a message costs.
    // I2: the monitor keeps off by a handshake that uses the compare-and-set with which the sender's task ends anyway:
    //
    //       worker:   claimed = true (release);  CAS on the sender's state;  read `wanted`
    //       monitor:  wanted = true;             read the sender's state;    read `claimed`
    //
    //     All but the first write are volatile, so the memory model puts them in one order. If the CAS comes before the
    //     monitor's read of the same variable, it synchronizes with that read, and the monitor sees `claimed`. If it
    //     comes after, the worker sees `wanted`. In either case at most one of them takes the task without an exchange.
    // I3: `sender` is written before `task`, and only while `task` is null. So if the monitor reads a later sender, the
    //     task that it read first has gone, and its compare-and-set fails.

    private static final VarHandle TASK = Handles.field(RunNextSlot.class, "task", Task.class);
    private static final VarHandle SENDER = Handles.field(RunNextSlot.class, "sender", Task.Owner.class);
    private static final VarHandle CLAIMED = Handles.field(RunNextSlot.class, "claimed", boolean.class);

    volatile @Nullable Task task;
    private volatile Task.@Nullable Owner sender; // the actor whose turn filled the slot
    private volatile boolean claimed; // written by the worker
    private volatile boolean wanted; // written by the monitor

    /** The worker only, and only while this is empty. */
    void fill(@Nullable Task next, Task.@Nullable Owner from) {
        SENDER.setRelease(this, from); // partner: steal
        TASK.setRelease(this, next); // partners: exchange and steal
    }

    /**
     * The worker's next call is {@link #take}, or {@link #takeClaimed} after a compare-and-set has made the owner idle.
     */
    @SuppressWarnings("ReferenceEquality")
    void claim(Task.Owner owner) {
        if (sender == owner) {
            CLAIMED.setRelease(this, true); // partner: steal
        }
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
        Task seen = task;
        if (seen == null) {
            return null;
        }
        wanted = true;
        Task.Owner from = sender;
        if (from != null) {
            var _ = from.isIdle(); // only the read matters (I2)
        }
        boolean stolen = !claimed && TASK.compareAndSet(this, seen, (Task) null);
        wanted = false;
        return stolen ? seen : null;
    }

    private @Nullable Task exchange() {
        return task == null ? null : (Task) TASK.getAndSet(this, (Task) null);
    }
}
