package dev.troupe.durable.memory;

import dev.troupe.durable.StoreException;
import java.util.function.BooleanSupplier;

/** What one entity uses of the budget: a fixed overhead, its state, and the mail that it has read. Turn owner only. */
public final class MemoryAccount {
    // I1: nobody waits for ever. An entity that holds mail never waits, and a wait for mail ends when the type's other
    // entities have handled theirs. A wait for state holds nothing, and ends when others are evicted.

    /** Up to this size, memory is taken without waiting. The number of entities that are starting bounds the total. */
    public static final int SMALL_BYTES = 16 << 10;

    private static final int OVERHEAD_BYTES = 1536; // the cell, the entity and their parts
    private static final int STATE_STEP_BYTES = 512;
    private static final int LARGEST_PAGE_BYTES = 256 << 10;
    private static final int PAGES_IN_FREE_ROOM = 64;

    private final TypeShare share;
    private boolean open;
    private long state; // an evicting thread reads it, and accepts a stale value
    private long mail;

    /** Memory for one page of stored mail or timers. */
    public final class Reservation {
        private long bytes;

        private Reservation(long bytes) {
            this.bytes = bytes;
        }

        /** Keeps no more than this. */
        public void shrinkTo(long most) {
            long surplus = bytes - most;
            if (surplus > 0) {
                bytes = most;
                mail -= surplus;
                share.add(share.mail, -surplus);
            }
        }

        /** Gives it back. A second call has no effect. */
        public void release() {
            shrinkTo(0);
        }
    }

    /** Creates an account that counts nothing until it is opened. */
    public MemoryAccount(TypeShare share) {
        this.share = share;
    }

    /** Starts or stops counting the overhead and the state, as the entity starts and stops. */
    public void setOpen(boolean counted) {
        if (open != counted) {
            open = counted;
            share.addOverhead(counted ? OVERHEAD_BYTES : -OVERHEAD_BYTES);
            share.add(share.state, counted ? state : -state);
        }
    }

    /** Returns what evicting the entity would free. */
    public long bytes() {
        return OVERHEAD_BYTES + state;
    }

    /** Sets the size of the state. Small changes are left out, so that most turns touch no shared counter. */
    public void setState(long bytes) {
        long change = bytes - state;
        if (change != 0 && (bytes == 0 || Math.abs(change) > Math.max(STATE_STEP_BYTES, state / 8))) {
            state = bytes;
            if (open) {
                share.add(share.state, change);
            }
        }
    }

    /**
     * Blocks until there is room to load a state, and counts it.
     *
     * @param abandoned ends the wait when nobody needs the state any more
     * @return false if it was abandoned or interrupted
     */
    public boolean awaitRoomForState(long bytes, BooleanSupplier abandoned) {
        if (bytes <= SMALL_BYTES || mail > 0) {
            setState(bytes);
            return true;
        }
        MemoryBudget budget = share.budget;
        setState(0);
        var _ = budget.await(bytes, () -> {
            if (bytes <= budget.free() || share.state.get() + share.mail.get() <= budget.guaranteedPerType()) {
                setState(bytes);
            }
            return state > 0 || abandoned.getAsBoolean();
        });
        return state > 0;
    }

    /** Returns how many encoded bytes a page of mail may have, so that all entities' pages fit the free room. */
    public long pageBytes() {
        long bytes = share.budget.free() / (PAGES_IN_FREE_ROOM * MemoryBudget.HEAP_PER_ENCODED_BYTE);
        return Math.clamp(bytes, SMALL_BYTES / 8, LARGEST_PAGE_BYTES);
    }

    /** Blocks until there is room for a page, or throws {@link StoreException} at an interrupt. */
    public Reservation reserve(long bytes) {
        MemoryBudget budget = share.budget;
        BooleanSupplier attempt = () -> {
            boolean fits = bytes <= SMALL_BYTES
                    || mail > 0
                    || bytes <= budget.free()
                    || share.mail.get() <= budget.guaranteedPerType();
            if (fits) {
                mail += bytes;
                share.add(share.mail, bytes);
            }
            return fits;
        };
        if (!budget.await(bytes, attempt)) {
            throw new StoreException("Interrupted while waiting for memory");
        }
        return new Reservation(bytes);
    }
}
