package dev.troupe.testkit.simulate;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The real SQL on a database in memory, which outlives the processes that open it. Other threads may run just before and
 * just after each access, so a kill can fall between a commit and the news of it.
 *
 * @param memory the database
 * @param baton the simulation
 */
public record SimulatedDisk(Database memory, Baton baton) implements Database {
    private <R extends @Nullable Object> R access(Supplier<R> work) {
        baton.makeWay();
        R result = work.get();
        baton.makeWay();
        return result;
    }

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
        return false;
    }

    @Override
    public void close() {}
}
