package dev.troupe.durable.projection;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.FeedPage;
import dev.troupe.durable.store.Journal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One type's journal rows, in an order that never changes once it has been read.
 *
 * <p>A feed row's id is drawn before its commit, so a row can turn up behind one with a higher id. Readers therefore
 * follow positions, not ids. A row is written with position 0, and gets one above all others only once it is visible,
 * under a lock. An entity's commits become visible in the order of their ids, so they keep their order.
 */
final class JournalFeed {
    /** A journal row or a tombstone, with the places just before and just after it. */
    record Link(long entity, long lastSeq, FeedPosition before, FeedPosition after) {
        /** Returns its feed row's id, which rises for an entity's id whichever node writes, also across a delete. */
        long commit() {
            return before.row();
        }

        boolean isTombstone() {
            return lastSeq == DeletedEvents.TOMBSTONE;
        }
    }

    /**
     * Consecutive links.
     *
     * @param isFull whether more may be waiting behind them
     */
    record Links(List<Link> links, boolean isFull) {}

    /**
     * What is left to do. Each part is 0 if there is no such feed row.
     *
     * @param nextPosition that of the first row which is numbered and not finished
     */
    record Backlog(
            boolean needsReset, long nextPosition, long lastPosition, long firstUnnumbered, long lastUnnumbered) {
        boolean isEmpty() {
            return !needsReset && nextPosition == 0 && firstUnnumbered == 0;
        }
    }

    private record Unnumbered(long lastId, boolean isFull) {}

    private static final int FEWEST_ROWS = 128;
    private static final int PEEK_LINKS = 64;

    // Numbering rewrites the rows under a lock, so it takes at most so many rows and about so many bytes at once.
    private static final int NUMBERED_ROWS = 16_384;
    private static final int NUMBERED_BYTES = 2 << 20;

    private static final Query<Unnumbered> UNNUMBERED = new Query<>(
            "type text, count bigint",
            """
            SELECT max(CASE WHEN ahead < %d THEN id END), CASE WHEN count(*) = :count OR max(ahead) >= %1$d THEN 1 ELSE 0 END
            FROM (SELECT id, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS ahead
              FROM (SELECT id, length(entries) AS size FROM troupe_feed WHERE type = :type AND position = 0
                ORDER BY id LIMIT :count) p) sized""".formatted(NUMBERED_BYTES),
            row -> new Unnumbered(row.number(), row.number() == 1));

    // The head remembers the highest position when the rows that had it are pruned.
    private static final String LAST_POSITION = """
            (SELECT coalesce(max(position), 0) FROM (
              SELECT max(position) AS position FROM troupe_feed WHERE type = ?
              UNION ALL SELECT position FROM troupe_feed_head WHERE type = ?) tops)""";

    private static final Query<Backlog> BACKLOG = new Query<>(
            "type text, position bigint, row bigint",
            """
            SELECT :position,
              (SELECT f.position FROM troupe_feed f WHERE f.type = :type AND (f.position, f.id) >= (:position, :row)
               ORDER BY f.position, f.id LIMIT 1),
              (SELECT max(f.position) FROM troupe_feed f WHERE f.type = :type),
              (SELECT min(f.id) FROM troupe_feed f WHERE f.type = :type AND f.position = 0),
              (SELECT max(f.id) FROM troupe_feed f WHERE f.type = :type AND f.position = 0)""",
            row -> new Backlog(row.number() == 0, row.number(), row.number(), row.number(), row.number()));

    private final Database database;
    private final String type;
    private int lastPageRows = Integer.MAX_VALUE; // the runner's thread only

    JournalFeed(Database database, String type) {
        this.database = database;
        this.type = type;
    }

    String type() {
        return type;
    }

    /** Returns up to so many next links, or none at the end. The runner's thread only. */
    Links next(FeedPosition from, int maxLinks) {
        Links numbered = nextNumbered(from, maxLinks);
        if (!numbered.links().isEmpty()) {
            return new Links(numbered.links(), true); // rows with no position may follow
        }
        Unnumbered found = read(UNNUMBERED, type, (long) NUMBERED_ROWS).getFirst();
        if (found.lastId() != 0) {
            number(found.lastId());
        }
        Links page = nextNumbered(from, maxLinks); // another projection may have numbered them first
        return new Links(page.links(), page.isFull() || found.isFull());
    }

    /** Returns the first few links that are left, with or without a position, and changes nothing. */
    List<Link> peek(FeedPosition from) {
        FeedPosition start = from.needsReset() ? FeedPosition.START : from;
        List<Link> numbered = links(start, page(start, PEEK_LINKS, PEEK_LINKS), PEEK_LINKS);
        if (!numbered.isEmpty()) {
            return numbered;
        }
        FeedPosition unnumbered = FeedPosition.BEFORE_RESET;
        return links(unnumbered, page(unnumbered, PEEK_LINKS, PEEK_LINKS), PEEK_LINKS).stream()
                .filter(link -> link.before().position() == 0)
                .toList();
    }

    Backlog backlog(FeedPosition from) {
        return read(BACKLOG, type, from.position(), from.row()).getFirst();
    }

    /** Returns whether the feed has ever come as far as a place. It has not if the store has lost commits. */
    boolean reaches(FeedPosition place) {
        return place.compareTo(FeedPosition.START) <= 0
                || place.position()
                        <= database.reading(
                                        session -> session.select("SELECT " + LAST_POSITION, Row::number, type, type))
                                .getFirst();
    }

    private Links nextNumbered(FeedPosition from, int maxLinks) {
        // The database weighs every row that it is offered, so offer about as many as have fitted before.
        FeedPage page = page(from, Math.min(maxLinks, Math.max(FEWEST_ROWS, 4L * lastPageRows)), maxLinks);
        lastPageRows = page.isFull() ? page.rows().size() : lastPageRows;
        List<Link> links = links(from, page, maxLinks);
        return new Links(links, page.isFull());
    }

    private FeedPage page(FeedPosition from, long maxRows, int maxLinks) {
        long bytes = (from.entry() + maxLinks) * FeedPage.ENTRY_BYTES;
        return FeedPage.read(database, type, from.position(), from.row(), maxRows, bytes);
    }

    private static List<Link> links(FeedPosition from, FeedPage page, int maxLinks) {
        var links = new ArrayList<Link>();
        for (Journal.Listed row : page.rows()) {
            boolean begun = row.position() == from.position() && row.id() == from.row();
            FeedPosition at = begun ? from : new FeedPosition(row.position(), row.id(), 0, 0);
            var entries = ByteBuffer.wrap(row.entries()).position((int) at.entry() * FeedPage.ENTRY_BYTES);
            while (entries.hasRemaining() && links.size() < maxLinks) {
                long entity = entries.getLong();
                long lastSeq = entries.getLong();
                FeedPosition after = entries.hasRemaining()
                        ? new FeedPosition(at.position(), at.row(), at.entry() + 1, 0)
                        : new FeedPosition(at.position(), at.row() + 1, 0, 0);
                links.add(new Link(entity, lastSeq, at, after));
                at = after;
            }
        }
        return links;
    }

    private void number(long upToId) {
        database.exclusively(session -> session.update(
                "UPDATE troupe_feed SET position = 1 + " + LAST_POSITION
                        + " WHERE type = ? AND position = 0 AND id <= ?",
                type,
                type,
                type,
                upToId));
    }

    private <R> List<R> read(Query<R> query, Object... key) {
        return database.read(query, List.<Object[]>of(key)).getFirst();
    }
}
