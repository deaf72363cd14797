package dev.troupe.durable.store;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Dialect;
import dev.troupe.durable.sql.ModuleTables;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes and migrates the tables. Each module has a list of steps, and its format version is how many have run. */
public final class Migrations {
    private static final String MODULE = "durable";
    private static final String PROJECTIONS = "projection";
    private static final String FORMAT_TABLE =
            "CREATE TABLE IF NOT EXISTS troupe_format (module {text} PRIMARY KEY, version bigint NOT NULL)";
    private static final String NOT_PERMITTED = "42501";
    private static final long LOOK_NANOS = 100_000_000;

    private Migrations() {}

    /**
     * Brings this module's tables up to date. From then on no node of an older format can join, so the other modules may
     * migrate at any time.
     *
     * @throws StoreException if a node of an older format is alive. This first waits out the lease of one that was killed.
     */
    public static void migrate(Database database) {
        NodeTable.Held first = migrateUnlessHeld(database);
        for (NodeTable.Held held = first; held != null; held = migrateUnlessHeld(database)) {
            if (held.hasBeatenSince(Objects.requireNonNull(first))) {
                throw new StoreException("The store must be migrated, but an older Troupe is using it: node "
                        + held.node() + ", " + held.holder()
                        + ". Stop every node of the older release first. Nothing has been changed.");
            } else if (Thread.currentThread().isInterrupted()) {
                throw new StoreException("Interrupted while waiting for the lease of " + held.holder());
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
        migrate(database, PROJECTIONS, ProjectionTables.STEPS);
    }

    private static NodeTable.@Nullable Held migrateUnlessHeld(Database database) {
        return database.<NodeTable.@Nullable Held>exclusively(session -> {
            int version = version(session, MODULE, DurableTables.STEPS);
            NodeTable.Held held =
                    version > 0 && version < DurableTables.STEPS.size() ? NodeTable.anyLive(session) : null;
            if (held == null) {
                run(session, MODULE, DurableTables.STEPS);
            }
            return held;
        });
    }

    /**
     * Runs the steps that a module's tables still lack, all or none. Tables that are up to date see no DDL.
     *
     * @param steps each a list of statements with semicolons between them; never change one that has been released
     * @throws StoreException if the tables are newer than the steps
     */
    public static void migrate(Database database, String module, List<String> steps) {
        database.exclusively(session -> run(session, module, steps));
    }

    private static int run(Session session, String module, List<String> steps) throws SQLException {
        int version = version(session, module, steps);
        if (version < steps.size()) {
            session.beginMigration();
        }
        try {
            if (version == 0) {
                session.update(FORMAT_TABLE);
            }
            while (version < steps.size()) {
                for (String statement : statements(module, steps, ++version)) {
                    session.update(statement);
                }
            }
            return version;
        } catch (SQLException e) {
            if (NOT_PERMITTED.equals(e.getSQLState())) {
                throw new StoreException(
                        "The store's " + module + " tables need format version " + steps.size()
                                + ", and this role may not"
                                + " create or alter them (" + e.getMessage()
                                + "). Grant that, or have their owner run the SQL"
                                + " that StoreSchema prints.",
                        e);
            }
            throw e;
        }
    }

    /** Returns one PostgreSQL statement that runs the steps that a store lacks, of all modules that are present. */
    public static String script() {
        var modules = new LinkedHashMap<String, List<String>>();
        modules.put(MODULE, DurableTables.STEPS);
        modules.put(PROJECTIONS, ProjectionTables.STEPS);
        ServiceLoader.load(ModuleTables.class).stream()
                .map(ServiceLoader.Provider::get)
                .sorted(Comparator.comparing(ModuleTables::module))
                .forEach(tables -> modules.put(tables.module(), tables.steps()));
        var script = new StringBuilder("""
                -- Troupe's tables. This runs only the steps that the store lacks.
                DO $troupe$ BEGIN
                PERFORM pg_advisory_xact_lock(hashtext('troupe'), hashtext(current_schema()));
                """).append(FORMAT_TABLE + ";\n");
        modules.forEach((module, steps) -> {
            for (int version = 1; version <= steps.size(); version++) {
                script.append("\nIF NOT EXISTS (SELECT FROM troupe_format WHERE module = '%s' AND version >= %d) THEN\n"
                        .formatted(module, version));
                statements(module, steps, version).forEach(statement -> script.append((statement + ";").indent(2)));
                script.append("END IF;\n");
            }
        });
        return Dialect.POSTGRES.spell(script + "END $troupe$;\n");
    }

    /** Returns the statements that bring a module's tables from the version before to this one, and record that. */
    private static List<String> statements(String module, List<String> steps, int version) {
        var statements = new ArrayList<String>();
        Stream.of(steps.get(version - 1).split(";", -1)).map(String::strip).forEach(statements::add);
        statements.add("INSERT INTO troupe_format VALUES ('" + module + "', " + version
                + ") ON CONFLICT (module) DO UPDATE SET version = excluded.version");
        return statements;
    }

    /** Throws unless this module's tables exist, in a format that it knows. It changes nothing. */
    public static void check(Database database) {
        if (database.reading(session -> version(session, MODULE, DurableTables.STEPS) == 0)) {
            throw new StoreException("The store has no tables of Troupe's. Is it the right one?");
        }
    }

    private static int version(Session session, String module, List<String> steps) throws SQLException {
        if (!session.hasTable("troupe_format")) {
            return 0;
        }
        long version = session.select("SELECT max(version) FROM troupe_format WHERE module = ?", Row::number, module)
                .getFirst();
        if (version > steps.size()) {
            throw new StoreException("The store's " + module + " tables have format version " + version
                    + ", and this Troupe knows versions up to " + steps.size() + ". Use a newer Troupe.");
        }
        return (int) version;
    }
}
