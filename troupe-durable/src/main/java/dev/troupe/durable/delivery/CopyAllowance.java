package dev.troupe.durable.delivery;

import dev.troupe.durable.memory.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;

/** The part of the memory budget for copies of stored mail in the mailboxes of one node. Any thread may call it. */
public final class CopyAllowance {
    private static final long MOST_BYTES = 16 << 20; // encoded
    private static final int BUDGET_FRACTION = 16;

    private final MemoryBudget budget;
    private final AtomicLong taken = new AtomicLong();

    /** Creates the allowance. */
    public CopyAllowance(MemoryBudget budget) {
        this.budget = budget;
    }

    boolean tryTake(int bytes) {
        if (taken.get() + bytes > Math.min(MOST_BYTES, budget.limit() / BUDGET_FRACTION)) {
            return false;
        }
        taken.addAndGet(bytes);
        budget.charge((long) bytes * MemoryBudget.HEAP_PER_ENCODED_BYTE);
        return true;
    }

    void giveBack(int bytes) {
        taken.addAndGet(-bytes);
        budget.release((long) bytes * MemoryBudget.HEAP_PER_ENCODED_BYTE);
    }
}
