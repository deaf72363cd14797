package dev.troupe.testkit.simulate;

import dev.troupe.core.schedule.Threads;
import dev.troupe.core.spi.thread.Clock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One simulated thread, which is a real virtual thread that runs only while it has the baton. Guarded by the baton. */
final class Strand implements Agenda.Candidate {
    private static final int LOOKS_TO_BELIEVE_A_LOCK = 200;

    final Machine machine;
    final Thread thread;

    /** What a worker runs next. */
    Agenda.@Nullable Job job;

    /** Whose priority it has: its own, or a worker's actor. */
    Object owner = this;

    /** What ends its park, while it is parked. */
    Clock.@Nullable Alarm wakeUp;

    /** When a poller looks again, should anything happen meanwhile. */
    long nextLookNanos;

    boolean permit;

    /** Set by a stray that has woken up and waits for the baton. */
    volatile boolean back;

    /** How many of the referee's looks in a row, within one step, found it waiting for a lock. */
    volatile int looksAtLock;

    Strand(Machine machine, String name, Consumer<Strand> life) {
        this.machine = machine;
        // A thread that is left waiting for the baton must go with the rest of its simulation.
        thread = Threads.startCollectable(Thread.ofVirtual().name(name).factory(), () -> life.accept(this));
    }

    @Override
    public Machine machine() {
        return machine;
    }

    @Override
    public Object owner() {
        return owner;
    }

    /**
     * Returns whether the thread is blocked on something that only other code can end, such as a future or a latch.
     *
     * A wait for a lock may be a mere brush with a running thread, so only the referee can tell, after many looks.
     */
    boolean isBlocked(boolean byReferee) {
        Thread.State state = thread.getState();
        Object blocker = LockSupport.getBlocker(thread);
        boolean parked = state != Thread.State.RUNNABLE && blocker != null && !(blocker instanceof Baton);
        boolean atLock = state == Thread.State.BLOCKED
                || (parked && blocker != null && blocker.getClass().getName().contains("Lock$"));
        if (!byReferee) {
            return parked && !atLock;
        }
        int looks = atLock ? looksAtLock + 1 : 0;
        looksAtLock = looks;
        return atLock ? looks > LOOKS_TO_BELIEVE_A_LOCK : parked;
    }

    /** Says where the thread is, from its first frame of the user's. */
    String whereabouts() {
        return thread.getName()
                + Stream.of(thread.getStackTrace())
                        .filter(frame ->
                                !frame.getClassName().matches("(java|jdk|dev\\.troupe\\.(core|testkit\\.[a-z]+))\\..*"))
                        .limit(3)
                        .map(frame -> "\n      at " + frame)
                        .collect(Collectors.joining());
    }
}
