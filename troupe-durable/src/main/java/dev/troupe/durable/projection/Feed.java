package dev.troupe.durable.projection;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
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
final class Feed {
    /** A journal row, with the places just before and just after it. */
    record Link(long entity, long lastSeq, FeedPosition before, FeedPosition after) {
        /** Returns its feed row's id. Unlike an entity's number, it rises for an id whichever node writes. */
        long commit() {
            return before.row();
        }
    }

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

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Commit(long position, long id, byte[] entries) {}

    private static final int LINK_BYTES = 2 * Long.BYTES;
    private static final int PAGE_LINKS = 8192;
    private static final int PAGE_ROWS = 128;

    private static final Query<Long> UNNUMBERED = new Query<>(
            "type text",
            "SELECT id FROM troupe_feed WHERE type = :type AND position = 0 ORDER BY id LIMIT 1024",
            Row::number);
    private static final Query<Commit> PAGE = new Query<>(
            "type text, position bigint, row bigint",
            """
            SELECT position, id, entries FROM troupe_feed
            WHERE type = :type AND (position, id) >= (:position, :row) ORDER BY position, id LIMIT\s""" + PAGE_ROWS,
            row -> new Commit(row.number(), row.number(), row.bytes()));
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

    Feed(Database database, String type) {
        this.database = database;
        this.type = type;
    }

    /** Returns the next journal rows, or none at the end. */
    List<Link> next(FeedPosition from) {
        List<Link> links = page(from);
        if (links.isEmpty()) {
            number();
            return page(from); // another projection may have numbered them first
        }
        return links;
    }

    /** Returns whether more may be waiting behind these. */
    static boolean isFull(List<Link> page) {
        return page.size() == PAGE_LINKS
                || page.stream().filter(link -> link.after().entry() == 0).count() == PAGE_ROWS;
    }

    Backlog backlog(FeedPosition from) {
        return read(BACKLOG, type, from.position(), from.row()).getFirst();
    }

    private List<Link> page(FeedPosition from) {
        var links = new ArrayList<Link>();
        for (Commit commit : read(PAGE, type, from.position(), from.row())) {
            boolean begun = commit.position() == from.position() && commit.id() == from.row();
            FeedPosition at = begun ? from : new FeedPosition(commit.position(), commit.id(), 0, 0);
            var entries = ByteBuffer.wrap(commit.entries()).position((int) at.entry() * LINK_BYTES);
            while (entries.hasRemaining() && links.size() < PAGE_LINKS) {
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

    private void number() {
        List<Long> ids = read(UNNUMBERED, type);
        if (!ids.isEmpty()) {
            database.exclusively(session -> {
                if (database.isShared()) { // the statistics of position 0 are out of date within milliseconds
                    session.update("SET LOCAL enable_seqscan = off");
                }
                long last = session.select("SELECT max(position) FROM troupe_feed WHERE type = ?", Row::number, type)
                        .getFirst();
                return session.update(
                        "UPDATE troupe_feed SET position = ? WHERE type = ? AND position = 0 AND id <= ?",
                        last + 1,
                        type,
                        ids.getLast());
            });
        }
    }

    private <R> List<R> read(Query<R> query, Object... key) {
        return database.read(query, List.<Object[]>of(key)).getFirst();
    }
}
