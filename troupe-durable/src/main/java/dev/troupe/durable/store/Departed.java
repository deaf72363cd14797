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
public final class Departed {
    /** The tables of projections. Every store has them, since a delete looks at both. */
    static final List<String> STEPS = List.of("""
            CREATE TABLE troupe_projection (
              name {text} PRIMARY KEY, type {text} NOT NULL, in_memory bigint NOT NULL, epoch bigint NOT NULL DEFAULT 0,
              runner bigint NOT NULL DEFAULT 0, position bigint NOT NULL DEFAULT 0, feed_id bigint NOT NULL DEFAULT 0,
              entry bigint NOT NULL DEFAULT 0, seq bigint NOT NULL DEFAULT 0, handled bigint NOT NULL DEFAULT 0,
              problem {text});
            CREATE TABLE troupe_departed (
              number bigint, last_seq bigint, type {text} NOT NULL, entity {text} NOT NULL, erased_by bigint NOT NULL,
              position bigint NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (number, last_seq));
            CREATE INDEX troupe_departed_position ON troupe_departed (type, position)""");

    /** Holds for a projection {@code p} unless it was in the memory of a node that is gone. */
    static final String IS_READING = "(p.in_memory = 0 OR p.runner IN (SELECT n.id FROM troupe_node n))";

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
              FROM troupe_projection p WHERE p.type = ? AND %s), ?)""".formatted(IS_READING);
    private static final String PURGE_UNREAD = """
            DELETE FROM troupe_departed WHERE type = ? AND NOT EXISTS (SELECT 1 FROM troupe_projection p WHERE p.type = ? AND %s)""".formatted(IS_READING);

    private Departed() {}

    /** Deletes the rows of a type that no projection has yet to read. */
    public static void purge(Database database, String type) {
        if (!database.read(ANY, List.<Object[]>of(new Object[] {type}))
                .getFirst()
                .isEmpty()) {
            database.session(session -> session.update(PLACE, type, type, type, 1L << Database.ORDINAL_BITS)
                    + session.update(PURGE, type, type, Long.MAX_VALUE)
                    + session.update(PURGE_UNREAD, type, type));
        }
    }
}
