package dev.troupe.durable.store;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.List;

/** Makes and migrates the tables. Each module has a list of steps, and its format version is how many have run. */
public final class Migrations {
    // PostgreSQL may plan a statement while its table is empty, when all indexes look alike, and keep that plan. So
    // each
    // statement can use just one index: no two of a table begin alike, and an expression hides a column from the
    // others.
    private static final String FIRST = """
            CREATE TABLE troupe_node (
              id {serial}, holder {text} NOT NULL, solo bigint NOT NULL, beat_at bigint NOT NULL, lease_ms bigint NOT NULL);
            CREATE TABLE troupe_receipt (number {serial}, node bigint NOT NULL, n bigint NOT NULL, UNIQUE (node, n));
            CREATE TABLE troupe_entity (
              type {text}, entity {text}, number bigint NOT NULL UNIQUE, PRIMARY KEY (type, entity)) {clustered};
            CREATE TABLE troupe_journal (
              entity bigint, last_seq bigint, data {bytes} NOT NULL, PRIMARY KEY (entity, last_seq));
            CREATE TABLE troupe_feed (
              type {text}, position bigint DEFAULT 0, id bigint, entries {bytes} NOT NULL,
              PRIMARY KEY (type, position, id)) {inline};
            CREATE TABLE troupe_snapshot (
              entity bigint PRIMARY KEY, seq bigint NOT NULL, version bigint NOT NULL, data {bytes} NOT NULL);
            CREATE TABLE troupe_mail (
              type {text}, entity {text}, id bigint, shard integer NOT NULL, token {bytes}, digest {bytes},
              data {bytes} NOT NULL, PRIMARY KEY (type, entity, id));
            CREATE INDEX troupe_mail_token ON troupe_mail (token) WHERE token IS NOT NULL;
            CREATE TABLE troupe_timer (
              type {text}, entity {text}, name {text}, id bigint NOT NULL, shard integer NOT NULL, due bigint NOT NULL,
              period bigint NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (type, entity, name));
            CREATE INDEX troupe_timer_due ON troupe_timer ((type || ''), due, entity);
            CREATE INDEX troupe_timer_entity ON troupe_timer ((type || '/' || entity), due, id);
            CREATE TABLE troupe_message_id (
              token {bytes} PRIMARY KEY, kind {text} NOT NULL, digest {bytes} NOT NULL, expires bigint NOT NULL,
              reply {bytes});
            CREATE INDEX troupe_message_id_expires ON troupe_message_id (expires);
            CREATE TABLE troupe_dead_letter (
              type {text}, id bigint, entity {text} NOT NULL, reason {text} NOT NULL, at bigint NOT NULL,
              data {bytes} NOT NULL, PRIMARY KEY (type, id));
            CREATE INDEX troupe_dead_letter_entity ON troupe_dead_letter (entity, id)""";

    private static final String MODULE = "durable";
    private static final List<String> STEPS = List.of(FIRST);

    private Migrations() {}

    /** Brings this module's tables up to date. */
    public static void migrate(Database database) {
        migrate(database, MODULE, STEPS);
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
        if (database.reading(session -> !session.hasTable("troupe_format") || version(session, MODULE, STEPS) == 0)) {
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
