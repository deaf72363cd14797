package dev.troupe.benchmarks.harness;

/** Work that is set up once per fork, and then repeated in batches to measure its throughput. */
@FunctionalInterface
public interface Workload {
    /**
     * Runs one batch to its end, and throws if the result is wrong. A batch should take 10 to 500 ms.
     *
     * @return the number of operations
     */
    long batch() throws Exception;

    /** Releases what the workload holds. */
    default void close() throws Exception {}

    /** Returns this workload, closing a resource after it. */
    default Workload closing(AutoCloseable resource) {
        Workload inner = this;
        return new Workload() {
            @Override
            public long batch() throws Exception {
                return inner.batch();
            }

            @Override
            public void close() throws Exception {
                try (resource) {
                    inner.close();
                }
            }
        };
    }
}
