package dev.troupe.core.schedule;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free queue for any number of threads, as a list of arrays that are each filled once. Adding and taking cost one
 * atomic instruction each: a busy queue's array is always new, so the collector adds no fence to a store into it. And
 * {@link #add} calls nothing once the task is in, so if the sender's stack overflows, it is not.
 */
final class TaskQueue {
    // I1: a segment's slots are filled in order, and never become null again. It gets a successor only when it is full.
    // I2: the tasks are those from slot `taken` of `head` onwards. A segment that `head` has left links to itself.
    // I3: `tail` and `added` are only hints: a segment that is or was in the queue, and a slot up to its first
    //     free one.
    private static final int SLOTS = 256; // 1 kB, so that making a segment costs a task next to nothing
    private static final VarHandle HEAD = Handles.field(TaskQueue.class, "head", Segment.class);
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);

    private volatile Segment head = new Segment(0);
    private volatile Segment tail = head;

    /** What the takers write, with padding that keeps it off the adders' cache line. */
    @SuppressWarnings({"MultiVariableDeclaration", "UnusedVariable"})
    private static class Front extends Padded {
        static final VarHandle TAKEN = Handles.field(Front.class, "taken", long.class);

        volatile long taken;
        long padding8, padding9, padding10, padding11, padding12, padding13, padding14;
    }

    private static final class Segment extends Front {
        private static final VarHandle NEXT = Handles.field(Segment.class, "next", Segment.class);

        private final @Nullable Object[] slots = new Object[SLOTS];
        private final int before; // how many slots all earlier segments have; it wraps around
        private volatile @Nullable Segment next;
        private int added;

        Segment(int before) {
            this.before = before;
        }
    }

    void add(Task task) {
        for (Segment last = tail; ; last = extend(last)) {
            @Nullable Object[] slots = last.slots;
            for (int i = last.added; i < SLOTS; i++) {
                if (slots[i] == null && SLOT.compareAndSet(slots, i, (Object) null, (Object) task)) {
                    last.added = i + 1;
                    return;
                }
            }
        }
    }

    /** Returns the segment to try after a full one. It waits for memory, since a dropped task would strand its actor. */
    private Segment extend(Segment full) {
        Segment next;
        while ((next = full.next) == null) {
            try {
                Segment.NEXT.compareAndSet(full, (Segment) null, new Segment(full.before + SLOTS));
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
        Segment last = next.equals(full) ? head : next;
        tail = last;
        return last;
    }

    @Nullable
    Task poll() {
        while (true) {
            Segment first = head;
            long index = first.taken;
            if (index == SLOTS) {
                if (!leave(first)) {
                    return null;
                }
                continue;
            }
            @Nullable Object[] slots = first.slots;
            Object found = SLOT.getVolatile(slots, (int) index);
            if (found == null) {
                return null;
            } else if (Front.TAKEN.compareAndSet(first, index, index + 1)) {
                slots[(int) index] = slots; // frees the task (I1)
                return (Task) found;
            }
        }
    }

    /** Moves the head on from a segment whose tasks have all been taken. Returns false if there is no other. */
    private boolean leave(Segment spent) {
        Segment next = spent.next;
        if (next != null && !next.equals(spent) && HEAD.compareAndSet(this, spent, next)) {
            spent.next = spent; // a dead segment in the old generation would keep all later ones alive
        }
        return next != null;
    }

    /** Returns true only if the queue was empty at some moment during the call. */
    boolean isEmpty() {
        while (true) {
            Segment first = head;
            long index = first.taken;
            if (index < SLOTS) {
                return SLOT.getVolatile(first.slots, (int) index) == null;
            } else if (!leave(first)) {
                return true;
            }
        }
    }

    /** Returns how many tasks have been taken. It wraps around. */
    int taken() {
        Segment first = head;
        return first.before + (int) first.taken;
    }

    /** Returns about how many tasks there are. It may be below zero. */
    int estimateSize() {
        Segment last = tail;
        return last.before + last.added - taken();
    }
}
