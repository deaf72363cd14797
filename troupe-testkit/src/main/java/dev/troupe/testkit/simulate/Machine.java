package dev.troupe.testkit.simulate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The threads and alarms that one kill ends together. Guarded by the baton. */
public final class Machine {
    final Deque<Strand> idleWorkers = new ArrayDeque<>();
    final Deque<Runnable> dueAlarms = new ArrayDeque<>();
    volatile boolean dead;
    private final List<Runnable> afterKill = new ArrayList<>();

    /** Creates a machine that is running. */
    public Machine() {}

    /** Ends it as {@code kill -9} would: none of its threads ever runs again, not even a {@code finally} block. */
    public void kill() {
        dead = true;
        afterKill.forEach(Runnable::run);
    }

    /** Has the killer run an action, to tell those outside of the kill. */
    public void afterKill(Runnable action) {
        afterKill.add(action);
    }
}
