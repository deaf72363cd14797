package dev.troupe.testkit.simulate;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process's use of a database in memory, which outlives it. A subclass decides what happens around each access. */
public abstract class ForwardingDatabase implements Database {
    private final Database memory;

    /** Forwards to this database, and never closes it. */
    protected ForwardingDatabase(Database memory) {
        this.memory = memory;
    }

    /** Makes one access. */
    protected abstract <R extends @Nullable Object> R access(Supplier<R> work);

    @Override
    public OptionalLong commit(long node, long n, Changes changes) {
        return access(() -> memory.commit(node, n, changes));
    }

    @Override
    public <R> List<List<R>> read(Query<R> query, List<Object[]> keys) {
        return access(() -> memory.read(query, keys));
    }

    @Override
    public <R extends @Nullable Object> R reading(Work<R> work) {
        return this.<R>access(() -> memory.reading(work));
    }

    @Override
    public <R extends @Nullable Object> R session(Work<R> work) {
        return this.<R>access(() -> memory.session(work));
    }

    @Override
    public <R extends @Nullable Object> R exclusively(Work<R> work) {
        return this.<R>access(() -> memory.exclusively(work));
    }

    @Override
    public boolean isShared() {
        return memory.isShared();
    }

    @Override
    public void close() {}
}
