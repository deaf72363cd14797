package dev.troupe.benchmarks.harness;

/** A measurement that is not a throughput, such as a latency or a size. It runs once per fork. */
@FunctionalInterface
public interface Probe {
    /** Returns the figure in the row's unit, and throws if the result is wrong. */
    double measure(Timing timing) throws Exception;
}
