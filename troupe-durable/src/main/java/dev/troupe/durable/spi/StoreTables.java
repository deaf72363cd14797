package dev.troupe.durable.spi;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.List;

/** What a module with tables of its own needs of the durable module's tables. Every method blocks on the store. */
public final class StoreTables {
    private StoreTables() {}

    /**
     * Runs the steps that a module's tables still lack, all or none. The module also provides them as {@link
     * dev.troupe.durable.sql.ModuleTables}.
     *
     * @param steps each a list of statements with semicolons between them; never change one that has been released
     * @throws dev.troupe.durable.StoreException if the tables are newer than the steps
     */
    public static void migrate(Database database, String module, List<String> steps) {
        SpiProvider.get().migrate(database, module, steps);
    }

    /** Declares a node dead if its lease has lapsed, which fences off its commits, and returns whether it had. */
    public static boolean expire(Session session, long node) throws SQLException {
        return SpiProvider.get().expireNode(session, node);
    }

    /** Returns the number of the store's newest commit. */
    public static long lastCommit(Session session) throws SQLException {
        return SpiProvider.get().lastCommit(session);
    }
}
