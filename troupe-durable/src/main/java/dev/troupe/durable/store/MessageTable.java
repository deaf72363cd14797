package dev.troupe.durable.store;

import dev.troupe.durable.sql.Query;

/** The tables that hold {@link StoredMessage}s, for reading all of them. */
public enum MessageTable {
    /** See {@link Mail}. */
    MAIL("troupe_mail"),
    /** See {@link Timers}. */
    TIMERS("troupe_timer"),
    /** See {@link DeadLetterTable}. */
    DEAD("troupe_dead_letter");

    /** A row. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Stored(String entity, long id, byte[] data) {}

    private final String table;

    @SuppressWarnings("ImmutableEnumChecker") // a query never changes
    private final Query<Stored> page;

    MessageTable(String table) {
        this.table = table;
        page = Query.page(
                "type text, entity text, after bigint",
                """
                SELECT entity, id, data, row_number() OVER (ORDER BY entity, id) AS position FROM %s
                WHERE type = :type AND (entity, id) > (:entity, :after) ORDER BY entity, id LIMIT 1024""".formatted(table),
                row -> new Stored(row.text(), row.number(), row.bytes()));
    }

    /** Returns the table's name. */
    public String table() {
        return table;
    }

    /** Returns the query that takes the type, the entity and id to read after, and a size in bytes. */
    public Query<Stored> page() {
        return page;
    }
}
