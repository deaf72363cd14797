package dev.troupe.benchmarks.limit;

/** One of the nodes that share a queue. Each job passes its id to a handler, and its end is stored. */
interface QueueNode extends AutoCloseable {
    /** How many jobs may run at once, on all nodes together. */
    int LIMIT = 100;

    /** Blocks until a job is stored. */
    void enqueue(String id);

    /** Returns a query that has a row while any job has not ended. */
    String unfinished();

    @Override
    void close();
}
