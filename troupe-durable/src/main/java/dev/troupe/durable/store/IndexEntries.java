package dev.troupe.durable.store;

import dev.troupe.durable.IndexEntry;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys under which entities are indexed. Only an entity's own turns change its rows. */
public final class IndexEntries {
    /**
     * A row of a look-up. Each look-up has one with no entry, which says how the index stood in the same snapshot.
     *
     * @param number the {@link IndexStates.Condition} of the row with no entry
     */
    public record Found(@Nullable IndexEntry entry, long number) {}

    private static final int DROP_ROWS = 5000;
    private static final String LOOK_UP = "type text, name text, low text, after text, high text";
    private static final String IN_RANGE =
            " FROM troupe_index_entry WHERE type = :type AND name = :name AND (index_key, entity) > (:low, :after) AND index_key < :high";

    /** Takes the type and the entity. Gives the name of each index that has it, with its key. */
    public static final Query<Map.Entry<String, String>> OF_ENTITY = new Query<>(
            "type text, entity text",
            "SELECT name, index_key FROM troupe_index_entry WHERE entity = :entity AND type || '' = :type",
            row -> Map.entry(row.text(), row.text()));

    /** Takes the type, the index, the key and id to list after, the key to stop before, and how many to list. */
    public static final Query<Found> PAGE = new Query<>(
            LOOK_UP + ", count bigint",
            "SELECT * FROM (SELECT index_key, entity, 0 AS number" + IN_RANGE
                    + " ORDER BY index_key, entity LIMIT :count) page UNION ALL SELECT NULL, NULL, "
                    + IndexStates.CONDITION + " ORDER BY 1, 2",
            row -> {
                String key = row.textOrNull();
                String id = row.textOrNull();
                return new Found(key == null || id == null ? null : new IndexEntry(key, id), row.number());
            });

    /** Takes what {@link #PAGE} does, but for how many. Gives one row: the count, and the index's condition. */
    public static final Query<Map.Entry<Long, Long>> COUNT = new Query<>(
            LOOK_UP,
            "SELECT (SELECT count(*)" + IN_RANGE + ") AS entries, " + IndexStates.CONDITION,
            row -> Map.entry(row.number(), row.number()));

    private static final Sql PUT = new Sql("type text, entity text, name text, value text", """
        INSERT INTO troupe_index_entry SELECT :entity, :type, :name, :value {rows} WHERE true
        ON CONFLICT (entity, type, name) DO UPDATE SET index_key = excluded.index_key""");
    private static final Sql REMOVE = new Sql(
            "type text, entity text, name text",
            "DELETE FROM troupe_index_entry {rows} WHERE entity = :entity AND type || '' = :type AND name || '' = :name");
    private static final Sql ERASE = new Sql(
            "type text, entity text",
            "DELETE FROM troupe_index_entry {rows} WHERE entity = :entity AND type || '' = :type");

    private IndexEntries() {}

    /** Sets an entity's key, or with null leaves the entity out of the index. */
    public static Changes.Change set(Address at, String index, @Nullable String key) {
        Object row = List.of(PUT, at, index);
        return key == null
                ? Changes.Change.keyed(row, REMOVE, at.type(), at.id(), index)
                : Changes.Change.keyed(row, PUT, at.type(), at.id(), index, key);
    }

    /** Takes an entity out of all indexes. */
    public static Changes.Change erase(Address at) {
        return Changes.Change.of(ERASE, at.type(), at.id());
    }

    /** Deletes some rows of an index, and returns whether there may be more. */
    static boolean dropSome(Session session, String type, String index) throws SQLException {
        return session.update("""
        DELETE FROM troupe_index_entry WHERE (entity, type, name) IN (
          SELECT entity, type, name FROM troupe_index_entry WHERE type = ? AND name = ? LIMIT ?)""", type, index, DROP_ROWS) == DROP_ROWS;
    }
}
