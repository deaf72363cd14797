package dev.troupe.durable.recovery;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.memory.MemoryBudget;

/**
 * Estimates the size of an entity's state without encoding it at every turn. Between measurements, each event
 * counts as if the state kept all of it. Turn owner only.
 */
final class StateSize {
    private static final int LEAST_BYTES_BETWEEN = 16 << 10;

    private static final int LEAST_BYTES_TO_WEIGH = 128;

    private double heapPerByte = MemoryBudget.HEAP_PER_ENCODED_BYTE;
    private long weighAbove = LEAST_BYTES_TO_WEIGH;
    private long measured;
    private long eventBytes; // since the measurement
    private long events; // since the load
    private long nextMeasuredEvent = 1;

    long heapBytes() {
        return (long) (bytes() * heapPerByte);
    }

    /** Returns whether the state has grown so much that its collections should be counted again. */
    boolean needsWeighing() {
        return bytes() > weighAbove;
    }

    /** Notes a full measurement. Small collections of small values can take thirty times their encoded size. */
    void weighed(Codec.Size size) {
        measured(size.encodedBytes());
        heapPerByte = MemoryBudget.HEAP_PER_ENCODED_BYTE + (double) size.collectionBytes() / size.encodedBytes();
        weighAbove = Math.max(LEAST_BYTES_TO_WEIGH, 2 * measured);
    }

    long bytes() {
        return measured + eventBytes;
    }

    /**
     * Counts events, and returns whether the state should be measured again. That is so when the count of events has doubled
     * or their bytes exceed the state's, so measuring costs no more than the events themselves.
     */
    boolean add(int count, long bytes) {
        events += count;
        eventBytes += bytes;
        return events >= nextMeasuredEvent || eventBytes > Math.max(measured, LEAST_BYTES_BETWEEN);
    }

    void measured(long bytes) {
        measured = bytes;
        eventBytes = 0;
        nextMeasuredEvent = 2 * events + 1;
    }
}
