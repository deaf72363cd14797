package dev.troupe.durable.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Deletes the feed rows that lead to no journal row any more, and blanks deleted entities in the other rows (D13). Nothing
 * leads from an entity to its feed rows, so that takes laps: walks over the whole feed of a type. The laps that are owed
 * and the place of the walk are in {@code troupe_feed_head}, so any node can go on with them, also after a restart.
 */
public final class FeedLaps {
    /** A place in the walk. The lap is the number of those that have ended. */
    private record Walk(long lap, long position, long row) {}

    private static final int PAGE_ROWS = 256;
    private static final long PAGE_BYTES = 512 << 10;

    private static final String REQUEST = """
            INSERT INTO troupe_feed_head (type, laps) VALUES (?, ?)
            ON CONFLICT (type) DO UPDATE SET laps = excluded.laps WHERE troupe_feed_head.laps < excluded.laps""";
    private static final String ADVANCE = """
            INSERT INTO troupe_feed_head (type, lap, lap_position, lap_row) VALUES (?, ?, ?, ?)
            ON CONFLICT (type) DO UPDATE SET lap = excluded.lap, lap_position = excluded.lap_position, lap_row = excluded.lap_row
            WHERE troupe_feed_head.lap = ? AND troupe_feed_head.lap_position = ? AND troupe_feed_head.lap_row = ?""";
    private static final String COUNT_LAP = "UPDATE troupe_feed_head SET laps = laps - 1 WHERE type = ? AND laps > 0";

    // A reader numbers new rows after the highest position, which must therefore outlive the rows that have it.
    private static final String KEEP_POSITION = """
            INSERT INTO troupe_feed_head (type, position) VALUES (?, ?)
            ON CONFLICT (type) DO UPDATE SET position = excluded.position WHERE troupe_feed_head.position < excluded.position""";
    private static final String DELETE = "DELETE FROM troupe_feed WHERE type = ? AND position = ? AND id IN ";
    private static final String BLANK =
            "UPDATE troupe_feed SET entries = ? WHERE type = ? AND position = ? AND id = ? AND entries = ?";

    private static final Query<Walk> WALK =
            new Query<>("type text", """
            SELECT h.lap, h.lap_position, h.lap_row FROM (SELECT 1) one LEFT JOIN troupe_feed_head h ON h.type = :type
            WHERE h.laps > 0 OR\s""" + FeedErasure.OWED, row -> new Walk(row.number(), row.number(), row.number()));

    // Takes an entity and the last event of a journal row. Gives a row if a projection could still read that.
    private static final Query<Long> NEEDED =
            new Query<>("entity bigint, last bigint, latest bigint", """
            SELECT :entity WHERE EXISTS (SELECT 1 FROM troupe_departed WHERE number = :entity)
            OR (EXISTS (SELECT 1 FROM troupe_entity WHERE number = :entity) AND (:latest = 0
              OR NOT EXISTS (SELECT 1 FROM troupe_journal j WHERE j.entity = :entity AND j.last_seq > :last)))""", Row::number);

    private FeedLaps() {}

    /** Requests the rest of the current lap, and a whole one. */
    static int request(Session session, String type) throws SQLException {
        return request(session, type, 2);
    }

    static int request(Session session, String type, int laps) throws SQLException {
        return session.update(REQUEST, type, laps);
    }

    /**
     * Walks on, if laps are owed.
     *
     * @param latestOnly whether only an entity's latest journal row is kept, as for a state actor
     * @return how many pages it took, which is below {@code maxPages} only if it found no lap owed
     */
    public static int walk(Database database, String type, boolean latestOnly, int maxPages) {
        for (int pages = 0; pages < maxPages; pages++) {
            List<Walk> owed =
                    database.read(WALK, List.<Object[]>of(new Object[] {type})).getFirst();
            if (owed.isEmpty()) {
                return pages;
            }
            prunePage(database, type, latestOnly, owed.getFirst());
        }
        return maxPages;
    }

    private static void prunePage(Database database, String type, boolean latestOnly, Walk from) {
        FeedPage page = FeedPage.read(database, type, from.position(), from.row(), PAGE_ROWS, PAGE_BYTES);
        // Most rows are still needed, which their first entry alone usually shows.
        List<Journal.Listed> suspects = notNeeded(database, page.rows(), latestOnly, 1);
        List<Journal.Listed> dead = notNeeded(database, suspects, latestOnly, Integer.MAX_VALUE);
        Set<Long> deadIds = dead.stream().map(Journal.Listed::id).collect(toSet());
        List<Journal.Listed> kept =
                page.rows().stream().filter(row -> !deadIds.contains(row.id())).toList();
        Set<Long> gone = FeedErasure.goneFrom(database, type, kept);
        Walk to = page.isFull()
                ? new Walk(
                        from.lap(),
                        page.rows().getLast().position(),
                        page.rows().getLast().id() + 1)
                : new Walk(from.lap() + 1, 0, 0);
        if (page.isFull() && dead.isEmpty() && gone.isEmpty()) {
            database.session(session -> advance(session, type, from, to));
            return;
        }
        // Under the lock no reader gives rows a position. If one has done so since the read, the page is read again.
        database.exclusively(session ->
                delete(session, type, dead) && blank(session, type, kept, gone) && advance(session, type, from, to));
    }

    /** Returns false if another node has moved the walk on. */
    private static boolean advance(Session session, String type, Walk from, Walk to) throws SQLException {
        boolean moved = session.update(
                        ADVANCE, type, to.lap(), to.position(), to.row(), from.lap(), from.position(), from.row())
                > 0;
        if (moved && to.lap() > from.lap()) {
            session.update(COUNT_LAP, type);
            FeedErasure.endLap(session, type);
        }
        return moved;
    }

    /** Returns whether all rows were where they had been read. */
    private static boolean delete(Session session, String type, List<Journal.Listed> rows) throws SQLException {
        if (rows.isEmpty()) {
            return true;
        }
        session.update(KEEP_POSITION, type, rows.getLast().position());
        Map<Long, String> idsByPosition = rows.stream()
                .collect(groupingBy(
                        Journal.Listed::position, mapping(row -> Long.toString(row.id()), joining(", ", "(", ")"))));
        int deleted = 0;
        for (var ids : idsByPosition.entrySet()) {
            deleted += session.update(DELETE + ids.getValue(), type, ids.getKey());
        }
        return deleted == rows.size();
    }

    /** Returns whether the rows that list these entities were still as they had been read. */
    private static boolean blank(Session session, String type, List<Journal.Listed> rows, Set<Long> entities)
            throws SQLException {
        for (Journal.Listed row : rows) {
            if (FeedPage.entries(row).anyMatch(entry -> entities.contains(entry.entity()))
                    && session.update(
                                    BLANK,
                                    FeedPage.without(row, entities),
                                    type,
                                    row.position(),
                                    row.id(),
                                    row.entries())
                            == 0) {
                return false;
            }
        }
        return true;
    }

    /** Returns the rows none of whose first entries, up to a count, is needed. */
    private static List<Journal.Listed> notNeeded(
            Database database, List<Journal.Listed> rows, boolean latestOnly, int count) {
        Map<Long, Long> lastListed = new HashMap<>();
        rows.forEach(row -> FeedPage.entries(row)
                .limit(count)
                .forEach(entry -> lastListed.merge(entry.entity(), entry.lastSeq(), Math::max)));
        if (lastListed.isEmpty()) {
            return List.of();
        }
        List<Object[]> keys = lastListed.entrySet().stream()
                .map(entry -> new Object[] {entry.getKey(), entry.getValue(), latestOnly ? 1L : 0L})
                .toList();
        Set<Long> needed = new HashSet<>();
        database.read(NEEDED, keys).forEach(needed::addAll);
        return rows.stream()
                .filter(row -> FeedPage.entries(row)
                        .limit(count)
                        .noneMatch(entry -> needed.contains(entry.entity())
                                && (!latestOnly || lastListed.getOrDefault(entry.entity(), 0L) == entry.lastSeq())))
                .toList();
    }
}
