package dev.troupe.durable.spi;

/** This node's right to write to the store. */
public interface NodeLease {
    /** Returns the id of the node's latest incarnation, which is never used again. */
    long node();

    /** Returns when the last renewal that succeeded began, by the scheduler's clock for timeouts. */
    long renewedNanos();
}
