package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Sql;

/** Stored messages that were given up (D5). */
public final class DeadLetterTable {
    /** A dead letter; {@link StoredMessage#of} reads its data. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Stored(long id, String entity, String reason, long at, byte[] data) {}

    /** Takes the type, the id to read after, how many to read, and a size in bytes. */
    public static final Query<Stored> PAGE = Query.page(
            "type text, after bigint, count bigint",
            """
            SELECT id AS position, entity, reason, at, data FROM troupe_dead_letter
            WHERE type = :type AND id > :after ORDER BY id LIMIT :count""",
            row -> new Stored(row.number(), row.text(), row.text(), row.number(), row.bytes()));

    private static final Sql ADD = new Sql(
            "type text, entity text, reason text, at bigint, data bytea",
            "INSERT INTO troupe_dead_letter (type, id, entity, reason, at, data) SELECT :type, :id, :entity, :reason, :at, :data {rows}");
    private static final Sql REMOVE = new Sql(
            "type text, letter bigint", "DELETE FROM troupe_dead_letter {rows} WHERE type = :type AND id = :letter");
    private static final Sql ERASE = new Sql(
            "type text, entity text",
            "DELETE FROM troupe_dead_letter {rows} WHERE entity = :entity AND type || '' = :type");

    private DeadLetterTable() {}

    /** Stores a dead letter. */
    public static Change add(Address to, String reason, long atMillis, byte[] data) {
        return Change.of(ADD, to.type(), to.id(), reason, atMillis, data);
    }

    /** Gives a node the sole right to remove a dead letter. Returns false if it is gone, or another live node has that. */
    public static boolean take(Database database, String type, long id, long node) {
        return database.session(session -> session.update("""
                UPDATE troupe_dead_letter SET taken_by = ? WHERE type = ? AND id = ?
                AND NOT EXISTS (SELECT 1 FROM troupe_node n WHERE n.id = taken_by AND n.id <> ?)""", node, type, id, node)) > 0;
    }

    /** Deletes a dead letter. */
    public static Change remove(String type, long id) {
        return Change.of(REMOVE, type, id);
    }

    /** Deletes all of an entity's dead letters. */
    public static Change erase(Address at) {
        return Change.of(ERASE, at.type(), at.id());
    }
}
