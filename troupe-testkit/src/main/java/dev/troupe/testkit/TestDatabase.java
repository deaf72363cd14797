package dev.troupe.testkit;

import dev.troupe.durable.Durable;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.testkit.simulate.ForwardingDatabase;
import javax.sql.DataSource;

/**
 * JDBC for the store in memory of a {@link SimulatedProcess}, a {@link SimulatedCluster} or a {@link TestCluster}. With it, a
 * test keeps the application's own tables beside Troupe's, and can use {@code within}, {@code projectInTransaction} and {@code
 * Step.transaction}. It needs {@code troupe-durable}.
 *
 * <!-- given: dev.troupe.durable.Durable durable; record Activate() {} dev.troupe.durable.DurableEntities<Activate> accounts -->
 * {@snippet :
 * try (var connection = TestDatabase.dataSource(durable).getConnection()) {
 *     connection.setAutoCommit(false);
 *     durable.within(connection, () -> accounts.get("ada").tell(new Activate()));
 *     connection.commit();
 * }
 * }
 */
@SuppressWarnings("exports") // a transitive requirement would make every user compile against the durable module
public final class TestDatabase {
    private TestDatabase() {}

    /**
     * Returns connections that belong to one process. A kill rolls back their transactions, and a fault of the database fails
     * their statements. The SQL is SQLite's. While a transaction is open, every other use of the store waits for it.
     *
     * @param durable the process's open store
     * @return a data source that needs no closing
     * @throws IllegalArgumentException if the store is a real one
     */
    public static DataSource dataSource(Durable durable) {
        if (DurableExtension.of(durable).database() instanceof ForwardingDatabase inMemory) {
            return inMemory.dataSource();
        }
        throw new IllegalArgumentException("The store is a real one, so connect to it with its JDBC driver");
    }
}
