package dev.troupe.durable.memory;

import java.util.concurrent.atomic.AtomicLong;

/**
 * What the entities of one type use of the budget. A type that uses little may grow even when the budget is full. Without
 * that, busy entities of one type could wait for ever for an entity of another that has no room to load.
 */
public final class TypeShare {
    private static final double BACKGROUND_FRACTION = 0.8; // the rest is kept for callers who are waiting

    final MemoryBudget budget;
    final AtomicLong overhead = new AtomicLong();
    final AtomicLong state = new AtomicLong();
    final AtomicLong mail = new AtomicLong();

    TypeShare(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Returns whether another entity may start for an ask. */
    public boolean hasRoom() {
        return budget.used() < budget.limit() || isSmall();
    }

    /** Returns whether another entity may start for stored mail or a timer. */
    public boolean hasRoomForBackground() {
        return budget.used() < budget.limit() * BACKGROUND_FRACTION || isSmall();
    }

    private boolean isSmall() {
        return overhead.get() + state.get() + mail.get() < budget.guaranteedPerType();
    }

    /** Counts the runtime's own objects, or with a negative number takes that back. */
    public void addOverhead(long bytes) {
        add(overhead, bytes);
    }

    void add(AtomicLong part, long bytes) {
        part.addAndGet(bytes);
        if (bytes > 0) {
            budget.charge(bytes);
        } else {
            budget.release(-bytes);
        }
    }
}
