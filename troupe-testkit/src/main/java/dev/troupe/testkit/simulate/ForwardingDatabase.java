package dev.troupe.testkit.simulate;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.SqliteProbe;
import dev.troupe.durable.sql.TransactionProbe;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One process's use of a database in memory, which outlives it. A subclass decides what happens around each access. */
public abstract class ForwardingDatabase implements Database {
    private final MemoryDatabase memory;
    private final BooleanSupplier killed;
    private final DataSource dataSource;

    /**
     * Forwards to this database, and never closes it.
     *
     * @param killed whether the process has been killed
     */
    @SuppressWarnings("this-escape") // nobody has the data source yet
    protected ForwardingDatabase(MemoryDatabase memory, BooleanSupplier killed) {
        this.memory = memory;
        this.killed = killed;
        dataSource = MemoryConnection.proxy(DataSource.class, (_, method, _) -> switch (method.getName()) {
            case "getConnection" -> new MemoryConnection(this, memory).proxy;
            case "isWrapperFor" -> false;
            default -> throw new SQLFeatureNotSupportedException(method.getName());
        });
    }

    /** Makes one access. */
    protected abstract <R extends @Nullable Object> R access(Supplier<R> work);

    /** Returns the application's connections in this process. */
    public final DataSource dataSource() {
        return dataSource;
    }

    final boolean isKilled() {
        return killed.getAsBoolean();
    }

    private <R extends @Nullable Object> R forward(Function<Database, R> call) {
        return this.<R>access(() -> memory.<R>whenFree(null, () -> call.apply(memory.sqlite())));
    }

    @Override
    public TransactionProbe probe() {
        return new SqliteProbe(
                this,
                connection -> connection.isWrapperFor(MemoryDatabase.class)
                        && connection.unwrap(MemoryDatabase.class).equals(memory));
    }

    @Override
    public OptionalLong commit(long node, long n, Changes changes) {
        return forward(database -> database.commit(node, n, changes));
    }

    @Override
    public <R> List<List<R>> read(Query<R> query, List<Object[]> keys) {
        return forward(database -> database.read(query, keys));
    }

    @Override
    public <R extends @Nullable Object> R reading(Work<R> work) {
        return this.<R>forward(database -> database.reading(work));
    }

    @Override
    public <R extends @Nullable Object> R session(Work<R> work) {
        return this.<R>forward(database -> database.session(work));
    }

    @Override
    public <R extends @Nullable Object> R exclusively(Work<R> work) {
        return this.<R>forward(database -> database.exclusively(work));
    }

    @Override
    public boolean isShared() {
        return memory.sqlite().isShared();
    }

    @Override
    public void close() {}
}
