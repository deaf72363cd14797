package dev.troupe.core.schedule;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One thread's record for {@link TaskScheduler#doze}. A timed park of a virtual thread sets and cancels a timer, which costs
 * more than the ask that it waits for. So a thread parks with no timer, and a monitor that has it on its list wakes it
 * if it is still in the same doze a tick later. A thread that keeps making short waits stays listed and pays nothing.
 */
public final class Sleeper {
    // I1: a dozing thread is on a monitor's list, or that monitor is about to unpark it. The thread writes `dozes` and
    //     then reads `listed`; the monitor clears `listed` and then reads `dozes`.
    private final Thread thread = Thread.currentThread();
    private volatile int dozes; // odd during a doze; written by the thread only
    private volatile boolean listed;
    private int seenDozes; // the listing monitor only

    /** Creates the record of the calling thread. */
    public Sleeper() {}

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    void doze(Consumer<Sleeper> monitor, BooleanSupplier over) {
        dozes++;
        try {
            if (!listed) {
                listed = true;
                monitor.accept(this);
            }
            while (listed && !over.getAsBoolean() && !thread.isInterrupted()) {
                LockSupport.park(over);
            }
        } catch (VirtualMachineError e) {
            listed = false; // the monitor may not have it, and being listed twice only ends a doze early
            throw e;
        } finally {
            dozes++;
        }
    }

    /** Returns whether the thread has neither begun nor ended a doze since the last call. */
    boolean isStill() {
        int before = seenDozes;
        seenDozes = dozes;
        return seenDozes == before;
    }

    /** Takes the thread off the list, and ends its doze if it is in one. */
    void delist() {
        listed = false;
        if ((dozes & 1) != 0) {
            LockSupport.unpark(thread);
        }
    }
}
