package dev.troupe.durable.recovery;

/**
 * Estimates the encoded size of an entity's state without encoding it at every turn. Between measurements, each event
 * counts as if the state kept all of it. Turn owner only.
 */
final class StateSize {
    private static final int LEAST_BYTES_BETWEEN = 16 << 10;

    private long measured;
    private long eventBytes; // since the measurement
    private long events; // since the load
    private long nextMeasuredEvent = 1;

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
