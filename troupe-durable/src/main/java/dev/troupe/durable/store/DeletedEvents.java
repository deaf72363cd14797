package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import java.util.List;

/**
 * The journal rows of deleted entities, kept until every projection of their type has passed them. {@link Journal}
 * puts them here, and only if the type has a projection.
 *
 * <p>A row's {@code position} is 0 until the feed rows that list it have positions, and then it is above all of those.
 */
public final class DeletedEvents {
    /** The tables of projections. Every store has them, since a delete looks at both. */
    static final List<String> STEPS = List.of("""
            CREATE TABLE troupe_projection (
              name {text} PRIMARY KEY, type {text} NOT NULL, in_memory bigint NOT NULL, epoch bigint NOT NULL DEFAULT 0,
              runner bigint NOT NULL DEFAULT 0, position bigint NOT NULL DEFAULT 0, feed_id bigint NOT NULL DEFAULT 0,
              entry bigint NOT NULL DEFAULT 0, seq bigint NOT NULL DEFAULT 0, handled bigint NOT NULL DEFAULT 0,
              problem {text}, missed_at bigint NOT NULL DEFAULT 0);
            CREATE TABLE troupe_departed (
              number bigint, last_seq bigint, type {text} NOT NULL, entity {text} NOT NULL, erased_by bigint NOT NULL,
              position bigint NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (number, last_seq));
            CREATE INDEX troupe_departed_position ON troupe_departed (type, position)""");

    // A node that was declared dead may only be paused or cut off, and then comes back with its read models.
    private static final long ABSENCE_MILLIS = 3_600_000;
    private static final String ABSENT = "in_memory = 1 AND runner NOT IN (SELECT id FROM troupe_node)";
    private static final String MISS =
            "UPDATE troupe_projection SET missed_at = {now} WHERE missed_at = 0 AND " + ABSENT;
    private static final String GIVE_UP =
            "DELETE FROM troupe_projection WHERE missed_at BETWEEN 1 AND {now} - ? AND " + ABSENT;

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

    /** Forgets the projections in the memory of nodes that have been missed for an hour. */
    public static void forgetAbsent(Database database) {
        database.session(session -> session.update(MISS) + session.update(GIVE_UP, ABSENCE_MILLIS));
    }

    /** Deletes the rows of a type that no projection has yet to read. */
    public static void purge(Database database, String type) {
        if (!database.read(ANY, List.<Object[]>of(new Object[] {type}))
                .getFirst()
                .isEmpty()) {
            forgetAbsent(database);
            database.session(session -> session.update(PLACE, type, type, type, 1L << Database.ORDINAL_BITS)
                    + session.update(PURGE, type, type, Long.MAX_VALUE)
                    + session.update(PURGE_UNREAD, type, type));
        }
    }
}
