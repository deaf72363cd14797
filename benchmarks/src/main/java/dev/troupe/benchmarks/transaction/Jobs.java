package dev.troupe.benchmarks.transaction;

import java.sql.Connection;

/** Background work that is started in a transaction. Each job passes its id to a handler, and its end is stored. */
interface Jobs extends AutoCloseable {
    /** Starts a job if the transaction commits. */
    void start(Connection transaction, String id);

    /** Returns a query for whether any job has not ended. */
    String unfinished();

    @Override
    void close();
}
