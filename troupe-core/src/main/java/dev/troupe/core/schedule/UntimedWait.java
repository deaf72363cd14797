package dev.troupe.core.schedule;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One thread's record for short waits with no timer ({@link TaskScheduler#parkUntimed}). A timed park of a virtual
 * thread sets and cancels a timer, which costs more than the ask that it waits for. So a thread parks with no timer,
 * and a monitor that has it on its list wakes it if it is still in the same wait a tick later. A thread that keeps
 * making short waits stays listed and pays nothing.
 */
public final class UntimedWait {
    // I1: a waiting thread is on a monitor's list, or that monitor is about to unpark it. The thread writes `waits` and
    //     then reads `listed`; the monitor clears `listed` and then reads `waits`.
    private final Thread thread = Thread.currentThread();
    private volatile int waits; // odd during a wait; written by the thread only
    private volatile boolean listed;
    private int seenWaits; // the listing monitor only

    /** Creates the record of the calling thread. */
    public UntimedWait() {}

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    void parkUntimed(Consumer<UntimedWait> monitor, BooleanSupplier over) {
        waits++;
        try {
            if (!listed) {
                listed = true;
                monitor.accept(this);
            }
            while (listed && !over.getAsBoolean() && !thread.isInterrupted()) {
                LockSupport.park(over);
            }
        } catch (VirtualMachineError e) {
            listed = false; // the monitor may not have it, and being listed twice only ends a wait early
            throw e;
        } finally {
            waits++;
        }
    }

    /** Returns whether the thread has neither begun nor ended a wait since the last call. */
    boolean isStill() {
        int before = seenWaits;
        seenWaits = waits;
        return seenWaits == before;
    }

    /** Takes the thread off the list, and ends its wait if it is in one. */
    void delist() {
        listed = false;
        if ((waits & 1) != 0) {
            LockSupport.unpark(thread);
        }
    }
}
