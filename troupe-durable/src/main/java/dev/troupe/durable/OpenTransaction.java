package dev.troupe.durable;

import java.sql.Connection;

/**
 * A JDBC transaction that a framework has opened on the calling thread. See {@link Durable#joinTransactions}. Objects
 * that stand for the same transaction must be equal.
 */
public interface OpenTransaction {
    /** Returns the transaction's connection. Troupe asks only when it needs it, and never closes it. */
    Connection connection();

    /** Has the framework run an action once the transaction has committed or rolled back. The action does not block. */
    void afterCompletion(Runnable action);
}
