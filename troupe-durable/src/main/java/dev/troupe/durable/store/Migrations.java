package dev.troupe.durable.store;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.List;

/** Makes and migrates the tables. Each module has a list of steps, and its format version is how many have run. */
public final class Migrations {
    private static final String MODULE = "durable";

    private Migrations() {}

    /** Brings this module's tables up to date. */
    public static void migrate(Database database) {
        migrate(database, MODULE, DurableTables.STEPS);
        migrate(database, "projection", DeletedEvents.STEPS);
    }

    /**
     * Runs the steps that a module's tables still lack, all or none. Tables that are up to date see no DDL.
     *
     * @param steps each a list of statements with semicolons between them; never change one that has been released
     * @throws StoreException if the tables are newer than the steps
     */
    public static void migrate(Database database, String module, List<String> steps) {
        database.exclusively(session -> {
            if (!session.hasTable("troupe_format")) {
                session.update("CREATE TABLE troupe_format (module {text} PRIMARY KEY, version bigint NOT NULL)");
            }
            int version = version(session, module, steps);
            for (String step : steps.subList(version, steps.size())) {
                for (String statement : step.split(";", -1)) {
                    session.update(statement);
                }
                session.update(
                        "INSERT INTO troupe_format VALUES (?, ?) ON CONFLICT (module) DO UPDATE SET version = excluded.version",
                        module,
                        ++version);
            }
            return version;
        });
    }

    /** Throws unless this module's tables exist, in a format that it knows. It changes nothing. */
    public static void check(Database database) {
        if (database.reading(
                session -> !session.hasTable("troupe_format") || version(session, MODULE, DurableTables.STEPS) == 0)) {
            throw new StoreException("The store has no tables of Troupe's. Is it the right one?");
        }
    }

    private static int version(Session session, String module, List<String> steps) throws SQLException {
        long version = session.select("SELECT max(version) FROM troupe_format WHERE module = ?", Row::number, module)
                .getFirst();
        if (version > steps.size()) {
            throw new StoreException("The store's " + module + " tables have format version " + version
                    + ", and this Troupe knows versions up to " + steps.size() + ". Use a newer Troupe.");
        }
        return (int) version;
    }
}
