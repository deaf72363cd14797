package dev.troupe.testkit.simulate;

import dev.troupe.durable.Store;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store of a simulated process. Other threads may run just before and just after each access, so a kill can fall
 * between a commit and the news of it.
 */
public final class SimulatedDisk implements AutoCloseable {
    private final MemoryDatabase memory;
    private final Baton baton;

    /** Starts an empty database. */
    public SimulatedDisk(Baton baton) {
        this.baton = baton;
        memory = new MemoryDatabase(Sqlite.inMemory(), baton::stall);
    }

    /** Returns the store for one start of the process. */
    public Store storeFor(Machine machine) {
        return new StoreLocation("the simulated store", _ -> new ForwardingDatabase(memory, machine::isDead) {
            @Override
            protected <R extends @Nullable Object> R access(Supplier<R> work) {
                baton.makeWay();
                R result = work.get();
                baton.makeWay();
                return result;
            }
        });
    }

    @Override
    public void close() {
        memory.close();
    }
}
