package dev.troupe.benchmarks.durable;

/** Durable entities that know how many events they have, so that a workload can check them. */
interface Counted extends AutoCloseable {
    long count(String entity);

    @Override
    void close();
}
