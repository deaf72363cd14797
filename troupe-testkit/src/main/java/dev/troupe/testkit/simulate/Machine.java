package dev.troupe.testkit.simulate;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The threads and alarms that one kill ends together. Guarded by the baton. */
public final class Machine {
    final Deque<Strand> idleWorkers = new ArrayDeque<>();
    final Deque<Runnable> dueAlarms = new ArrayDeque<>();
    final List<Agenda.Candidate> heldWhileSuspended = new ArrayList<>();
    volatile boolean dead;
    long suspendedUntilNanos;
    volatile Duration clockSkew = Duration.ZERO;
    volatile boolean dateMayJump; // so its routine checks must keep their period, to notice that
    private final List<Runnable> afterKill = new ArrayList<>();

    /** Creates a machine that is running. */
    public Machine() {}

    /** Ends it as {@code kill -9} would: none of its threads ever runs again, not even a {@code finally} block. */
    public void kill() {
        dead = true;
        afterKill.forEach(Runnable::run);
    }

    /** Returns whether it has been killed. */
    public boolean isDead() {
        return dead;
    }

    /** Sets how far its date is ahead of the virtual time. */
    public void setClockSkew(Duration skew) {
        clockSkew = skew;
        dateMayJump = true;
    }

    /** Has the killer run an action, to tell those outside of the kill. */
    public void afterKill(Runnable action) {
        afterKill.add(action);
    }
}
