package dev.troupe.benchmarks.harness;

import java.util.List;

/**
 * A table of measurements. The class must be public with a public constructor that takes nothing, since each fork makes
 * it again to find its one contender.
 */
public interface Suite {
    /** Returns the name that picks this suite on the command line. */
    String name();

    /** Returns the rows. It only describes them: whatever a contender needs is made inside its lambda, in the fork. */
    List<Row> rows();

    /**
     * Starts what the forks share, such as a database server. It runs once, in the parent process.
     *
     * @return JVM arguments for every fork, such as {@code -Durl=...}
     */
    default List<String> start() throws Exception {
        return List.of();
    }

    /** Ends what {@link #start} started. */
    default void stop() throws Exception {}
}
