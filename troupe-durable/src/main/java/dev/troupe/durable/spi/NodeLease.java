package dev.troupe.durable.spi;

/** This node's right to write to the store. */
@FunctionalInterface
public interface NodeLease {
    /** Returns when the last renewal that succeeded began, by the scheduler's clock for timeouts. */
    long renewedNanos();
}
