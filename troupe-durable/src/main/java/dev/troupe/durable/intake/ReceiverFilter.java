package dev.troupe.durable.intake;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A Bloom filter of 8 MiB over the hashes of addresses. With a million in it, it errs once in 100,000 look-ups. Any thread
 * may call it.
 */
final class ReceiverFilter {
    private static final int INDEX_BITS = 26;
    private static final int PROBES = 4;

    private final AtomicLongArray words = new AtomicLongArray((1 << INDEX_BITS) / Long.SIZE);

    void add(long hash) {
        for (int probe = 0; probe < PROBES; probe++) {
            int bit = bit(hash, probe);
            words.accumulateAndGet(bit / Long.SIZE, 1L << bit, (word, mask) -> word | mask);
        }
    }

    boolean mayInclude(long hash) {
        for (int probe = 0; probe < PROBES; probe++) {
            int bit = bit(hash, probe);
            if ((words.get(bit / Long.SIZE) & (1L << bit)) == 0) {
                return false;
            }
        }
        return true;
    }

    private static int bit(long hash, int probe) {
        long mixed = (hash + probe) * 0x9E3779B97F4A7C15L;
        return (int) (((mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L) >>> (Long.SIZE - INDEX_BITS));
    }
}
