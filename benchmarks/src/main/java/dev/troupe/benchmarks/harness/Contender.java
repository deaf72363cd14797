package dev.troupe.benchmarks.harness;

import java.util.concurrent.Callable;

/** One side of a row in one set-up. Its name is unique in the row, and {@code --peer} picks by it. */
public sealed interface Contender {
    /** Returns the name, such as {@code troupe} or {@code pekko-t100}. */
    String name();

    /** A contender whose figure is operations per second. */
    record Repeated(String name, Callable<Workload> setUp) implements Contender {}

    /** A contender whose figure is what its probe returns. */
    record Once(String name, Probe probe) implements Contender {}
}
