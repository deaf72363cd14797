package dev.troupe.durable.sql;

import java.util.List;

/** A way to read the store. */
public interface Reads {
    /** Blocks for the rows of one key, or throws {@link dev.troupe.durable.StoreException}. */
    <R> List<R> read(Query<R> query, Object... key);

    /** Returns reads that run on the calling thread, and are not retried. */
    static Reads direct(Database database) {
        return new Reads() {
            @Override
            public <R> List<R> read(Query<R> query, Object... key) {
                return database.read(query, List.<Object[]>of(key)).getFirst();
            }
        };
    }
}
