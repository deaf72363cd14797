package dev.troupe.testkit.simulate;

import java.util.ArrayDeque;
import java.util.Deque;

/** The threads and alarms that one kill ends together. Guarded by the baton. */
public final class Machine {
    final Deque<Strand> idleWorkers = new ArrayDeque<>();
    final Deque<Runnable> dueAlarms = new ArrayDeque<>();
    volatile boolean dead;

    /** Creates a machine that is running. */
    public Machine() {}

    /** Ends it as {@code kill -9} would: none of its threads ever runs again, not even a {@code finally} block. */
    public void kill() {
        dead = true;
    }

    /** Returns whether it has been killed. */
    public boolean isDead() {
        return dead;
    }
}
