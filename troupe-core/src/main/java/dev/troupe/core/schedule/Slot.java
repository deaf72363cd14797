package dev.troupe.core.schedule;

import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The task that a {@link Worker} runs next. The worker replaces this object now and then so that it never reaches the old
 * generation, where the collector has each store of a new object followed by a fence.
 */
final class Slot {
    private static final VarHandle TASK = Handles.field(Slot.class, "task", Task.class);

    volatile @Nullable Task task;

    /** The worker only, and only while this is empty. */
    void fill(Task next) {
        TASK.setRelease(this, next); // partner: take
    }

    /** Any thread. */
    @Nullable
    Task take() {
        return task == null ? null : (Task) TASK.getAndSet(this, (Task) null);
    }
}
