package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import java.util.List;

/** Stored timers. Only an entity's own turns change its rows. Times are milliseconds since the epoch. */
public final class Timers {
    /**
     * A timer; {@link StoredMessage#of} reads its data.
     *
     * @param id new each time that the timer is set
     * @param period 0 if it fires once
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Stored(long due, long id, String name, long period, long size, byte[] data) implements SizedRow {}

    /** An entity that has a timer at this time. */
    public record Due(long due, String entity) {}

    /** The most rows that {@link #PAGE} and {@link #DUE} give. */
    public static final int PAGE_ROWS = 1024;

    /** Takes the type, the entity, the time, what {@link SizedRow} adds, and a size in bytes. Gives due timers. */
    public static final Query<Stored> PAGE = Query.page(
            "type text, entity text, now bigint" + SizedRow.PARAMETERS,
            """
            SELECT due AS position, id, name, period, %s FROM troupe_timer
            WHERE type || '/' || entity = :type || '/' || :entity AND due <= :now ORDER BY due, id LIMIT %d""".formatted(SizedRow.COLUMNS, PAGE_ROWS),
            row -> new Stored(row.number(), row.number(), row.text(), row.number(), row.number(), row.bytes()));

    /** Takes the type, the entity and a timer's name. Gives when that timer is due, if it exists. */
    public static final Query<Long> DUE_AT = new Query<>(
            "type text, entity text, name text",
            "SELECT due FROM troupe_timer WHERE type = :type AND entity = :entity AND name = :name",
            Row::number);

    /** Takes the type, the time and entity to list after, the time, and the shards as {@link Mail#WAITING} does. */
    public static final Query<Due> DUE = new Query<>(
            "type text, due bigint, entity text, now bigint, shards text",
            """
            SELECT due, entity FROM troupe_timer
            WHERE type || '' = :type AND (due, entity) > (:due, :entity) AND due <= :now
              AND substr(:shards, shard + 1, 1) = '1'
            ORDER BY due, entity LIMIT\s""" + PAGE_ROWS,
            row -> new Due(row.number(), row.text()));

    /** Takes the type, the time and the shards. Gives the time of the next timer, if there is one. */
    public static final Query<Long> NEXT = new Query<>("type text, now bigint, shards text", """
            SELECT due FROM troupe_timer WHERE type || '' = :type AND due > :now AND substr(:shards, shard + 1, 1) = '1'
            ORDER BY due LIMIT 1""", Row::number);

    private static final Sql SET =
            new Sql("type text, entity text, name text, shard bigint, due bigint, period bigint, data bytea", """
            INSERT INTO troupe_timer SELECT :type, :entity, :name, :id, :shard, :due, :period, :data {rows} WHERE true
            ON CONFLICT (type, entity, name)
            DO UPDATE SET id = excluded.id, due = excluded.due, period = excluded.period, data = excluded.data""");
    private static final Sql CANCEL = new Sql(
            "type text, entity text, name text",
            "DELETE FROM troupe_timer {rows} WHERE type = :type AND entity = :entity AND name = :name");
    private static final Sql ERASE = new Sql(
            "type text, entity text", "DELETE FROM troupe_timer {rows} WHERE type = :type AND entity = :entity");

    private Timers() {}

    /** Sets or replaces a timer. */
    public static Change set(Address at, String name, long due, long period, byte[] data) {
        return Change.keyed(List.of(at, name), SET, at.type(), at.id(), name, (long) at.shard(), due, period, data);
    }

    /** Deletes a timer, if there is one. */
    public static Change cancel(Address at, String name) {
        return Change.keyed(List.of(at, name), CANCEL, at.type(), at.id(), name);
    }

    /** Deletes all of an entity's timers. */
    public static Change erase(Address at) {
        return Change.of(ERASE, at.type(), at.id());
    }
}
