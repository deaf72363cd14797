package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.Sql;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * The journal rows of deleted entities, kept in {@code troupe_departed} until every projection of their type has passed
 * them (D13). A deletion puts them there, followed by a tombstone, and only if the type has a projection.
 *
 * <p>A row's {@code position} is 0 until the feed rows that list it have positions, and then it is above all of those.
 */
public final class DeletedEvents {
    /** The {@code last_seq} of a tombstone, which tells projections of the deletion. */
    public static final long TOMBSTONE = Long.MAX_VALUE;

    /** In {@code troupe_projection.in_memory}: a read model that could not recover from missing a deleted entity. */
    public static final long HELD_WHILE_ABSENT = 1;

    /** In {@code troupe_projection.in_memory}: a read model that rebuilds itself, or whose node cannot come back. */
    public static final long DROPPED_WHEN_ABSENT = 2;

    // A node that was declared dead may only be paused or cut off, and then comes back with its read models.
    private static final Duration HOLD = Duration.ofHours(1);
    private static final Duration KEEP_ROW = Duration.ofDays(7);

    private static final String ABSENT = "type = ? AND in_memory > 0 AND runner NOT IN (SELECT id FROM troupe_node)";
    private static final String NOTE_ABSENT =
            "UPDATE troupe_projection SET missed_at = {now} WHERE missed_at = 0 AND " + ABSENT;
    private static final String DROP_ABSENT =
            "DELETE FROM troupe_projection WHERE (in_memory = ? OR missed_at BETWEEN 1 AND {now} - ?) AND " + ABSENT;

    private static final String IF_PROJECTED =
            " WHERE EXISTS (SELECT 1 FROM troupe_projection p WHERE p.type = gone.type)";
    private static final Sql ADD_TOMBSTONE =
            new Sql("entity bigint, last bigint, type text, name text, data bytea", """
            INSERT INTO troupe_departed SELECT * FROM (
              SELECT :entity AS number, :last AS last_seq, :type AS type, :name AS entity, :commit AS erased_by,
                0 AS position, :data AS data {rows}) gone""" + IF_PROJECTED);

    // Its id is in the upper half of the commit's range, and so follows the feed row of the entity's last events.
    private static final Sql LIST_TOMBSTONE =
            new Sql("type text, entries bytea", """
            INSERT INTO troupe_feed SELECT * FROM (
              SELECT :type AS type, 0 AS position, :id + %d AS id, :entries AS entries {rows}) gone""".formatted(1 << (Database.ORDINAL_BITS - 1)) + IF_PROJECTED);

    private static final Query<Long> ANY =
            new Query<>("type text", "SELECT number FROM troupe_departed WHERE type = :type LIMIT 1", Row::number);

    private static final String PLACE = """
            UPDATE troupe_departed SET position = 1 + coalesce((SELECT max(position) FROM troupe_feed WHERE type = ?), 0)
            WHERE type = ? AND position = 0
            AND erased_by < coalesce((SELECT min(id) FROM troupe_feed WHERE type = ? AND position = 0) / ?, erased_by + 1)""";
    private static final String PURGE = """
            DELETE FROM troupe_departed WHERE type = ? AND position > 0 AND position <= coalesce((
              SELECT min((
                SELECT f.position FROM troupe_feed f WHERE f.type = p.type AND (f.position, f.id) >= (p.position, p.feed_id)
                ORDER BY f.position, f.id LIMIT 1))
              FROM troupe_projection p WHERE p.type = ?), ?)""";
    private static final String PURGE_UNREAD = """
            DELETE FROM troupe_departed WHERE type = ? AND NOT EXISTS (SELECT 1 FROM troupe_projection p WHERE p.type = ?)""";

    private DeletedEvents() {}

    /** Returns the changes that tell a type's projections of a deletion, if it has any and the entity had events. */
    public static List<Change> tombstone(Address address, long entity, long nowMillis) {
        if (entity == 0) {
            return List.of();
        }
        byte[] time = ByteBuffer.allocate(Long.BYTES).putLong(nowMillis).array();
        byte[] entry = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(entity)
                .putLong(TOMBSTONE)
                .array();
        return List.of(
                Change.of(ADD_TOMBSTONE, entity, TOMBSTONE, address.type(), address.id(), time),
                Change.of(LIST_TOMBSTONE, address.type(), entry));
    }

    /** Returns when a tombstone was written. */
    public static long millisOf(byte[] tombstone) {
        return ByteBuffer.wrap(tombstone).getLong();
    }

    /**
     * Adds a projection's row or moves it back, so that the projection sees either all of a deleted entity or nothing.
     * It waits for deletions that are being committed: they have not seen the row, and keep nothing for it, while their
     * entities' events are still there to be read.
     */
    public static void holdFromStart(Database database, Database.Work<Integer> changeRow) {
        database.exclusively(session -> {
            session.awaitWriters("troupe_departed");
            return changeRow.run(session);
        });
    }

    /** Deletes the rows of projections in the memory of nodes that have long been gone. */
    public static void forgetLongAbsent(Database database, String type) {
        database.session(session -> dropAbsent(session, type, 0, KEEP_ROW));
    }

    /** Deletes the rows of a type that no projection has yet to read, and returns whether there were any. */
    public static boolean purge(Database database, String type) {
        if (database.read(ANY, List.<Object[]>of(new Object[] {type}))
                .getFirst()
                .isEmpty()) {
            return false;
        }
        return database.exclusively(session -> {
            dropAbsent(session, type, DROPPED_WHEN_ABSENT, HOLD);
            session.update(PLACE, type, type, type, 1L << Database.ORDINAL_BITS);
            int purged = session.update(PURGE, type, type, Long.MAX_VALUE) + session.update(PURGE_UNREAD, type, type);
            if (purged > 0) {
                FeedLaps.request(session, type);
            }
            return purged > 0;
        });
    }

    private static int dropAbsent(Session session, String type, long atOnce, Duration others) throws SQLException {
        return session.update(NOTE_ABSENT, type) + session.update(DROP_ABSENT, atOnce, others.toMillis(), type);
    }
}
