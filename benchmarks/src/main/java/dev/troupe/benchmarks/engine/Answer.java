package dev.troupe.benchmarks.engine;

/** Where the answer to an ask goes. */
@FunctionalInterface
public interface Answer<R> {
    /** Answers the ask. */
    void send(R value);
}
