package dev.troupe.durable.delivery;

import dev.troupe.durable.spi.Address;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/** The shards of one type that this node runs. Any thread may call it. */
public final class OwnedShards {
    private static final char FOREIGN = '0';
    private static final char OWNED = '1';
    private static final char DRAINING = 'd';

    private final AtomicInteger takeovers;
    private volatile String shards = String.valueOf(FOREIGN).repeat(Address.SHARDS); // written under this lock

    /**
     * Starts with no shard.
     *
     * @param takeovers is shared by all types of the node, and counts their calls of {@link #acquire}
     */
    public OwnedShards(AtomicInteger takeovers) {
        this.takeovers = takeovers;
    }

    /** Returns whether this node owns the shard, and is not releasing it. */
    public boolean owns(int shard) {
        return shards.charAt(shard) == OWNED;
    }

    /** Returns whether this node may still store turns of the shard. */
    public boolean serves(int shard) {
        return shards.charAt(shard) != FOREIGN;
    }

    /** Marks shards as owned. */
    public void acquire(IntPredicate which) {
        takeovers.incrementAndGet();
        mark(which, OWNED);
    }

    /** Marks owned shards as being released. */
    public void drain(IntPredicate which) {
        mark(shard -> which.test(shard) && owns(shard), DRAINING);
    }

    /** Marks shards as another node's. */
    public void drop(IntPredicate which) {
        mark(which, FOREIGN);
    }

    int takeovers() {
        return takeovers.get();
    }

    /** Returns a character for each shard, which is 1 if it is owned. */
    String asFilter() {
        return shards;
    }

    private synchronized void mark(IntPredicate which, char state) {
        char[] next = shards.toCharArray();
        for (int shard = 0; shard < next.length; shard++) {
            next[shard] = which.test(shard) ? state : next[shard];
        }
        shards = new String(next);
    }
}
