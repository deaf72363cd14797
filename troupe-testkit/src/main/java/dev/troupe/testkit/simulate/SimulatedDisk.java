package dev.troupe.testkit.simulate;

import dev.troupe.durable.sql.Database;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store of a simulated process. Other threads may run just before and just after each access, so a kill can fall
 * between a commit and the news of it.
 */
public final class SimulatedDisk extends ForwardingDatabase {
    private final Database memory;
    private final Baton baton;

    /** Lets a simulation use a database in memory. */
    public SimulatedDisk(Database memory, Baton baton) {
        super(memory);
        this.memory = memory;
        this.baton = baton;
    }

    /** Returns the database. */
    public Database memory() {
        return memory;
    }

    @Override
    protected <R extends @Nullable Object> R access(Supplier<R> work) {
        baton.makeWay();
        R result = work.get();
        baton.makeWay();
        return result;
    }
}
