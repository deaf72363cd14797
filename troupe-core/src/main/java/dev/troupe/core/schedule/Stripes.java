package dev.troupe.core.schedule;

/**
 * Splits a queue that any thread adds to, so that its cache line is not shared by all cores. A thread always uses the same
 * stripe, which keeps what it adds in order.
 *
 * @param count a power of two
 */
public record Stripes(int count) {
    /** Four cores on one line lose little to collisions, and whoever drains the queue has fewer stripes to scan. */
    private static final int CORES_PER_STRIPE = 4;

    /** No splitting, for a simulation, whose order must not depend on thread ids. */
    public static final Stripes ONE = new Stripes(1);

    static Stripes forCores(int cores) {
        return new Stripes(Integer.highestOneBit(Math.max(1, cores / CORES_PER_STRIPE)));
    }

    /** Returns the calling thread's stripe. */
    public int current() {
        return count == 1 ? 0 : (int) Thread.currentThread().threadId() & (count - 1);
    }
}
