package dev.troupe.durable.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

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
 * Deletes the feed rows that lead to no journal row any more (D13). Nothing leads from an entity to its feed rows, so a
 * deletion requests laps: walks over the whole feed of its type. The laps that are owed and the place of the walk are in
 * {@code troupe_feed_head}, so any node can go on with them, also after a restart.
 */
public final class FeedLaps {
    private record Walk(long laps, long position, long row) {}

    private static final int PAGE_ROWS = 256;
    private static final long PAGE_BYTES = 512 << 10;

    // Two laps: the rest of the current one, and a whole one.
    private static final String REQUEST =
            "INSERT INTO troupe_feed_head (type, laps) VALUES (?, 2) ON CONFLICT (type) DO UPDATE SET laps = 2";
    private static final String ADVANCE = """
            UPDATE troupe_feed_head SET laps = laps - ?, lap_position = ?, lap_row = ?
            WHERE type = ? AND laps > 0 AND lap_position = ? AND lap_row = ?""";

    // A reader numbers new rows after the highest position, which must therefore outlive the rows that have it.
    private static final String KEEP_POSITION =
            "UPDATE troupe_feed_head SET position = ? WHERE type = ? AND position < ?";
    private static final String DELETE = "DELETE FROM troupe_feed WHERE type = ? AND position = ? AND id IN ";

    private static final Query<Walk> WALK = new Query<>(
            "type text",
            "SELECT laps, lap_position, lap_row FROM troupe_feed_head WHERE type = :type AND laps > 0",
            row -> new Walk(row.number(), row.number(), row.number()));

    // Takes an entity and the last event of a journal row. Gives a row if a projection could still read that.
    private static final Query<Long> NEEDED =
            new Query<>("entity bigint, last bigint, latest bigint", """
            SELECT :entity WHERE EXISTS (SELECT 1 FROM troupe_departed WHERE number = :entity)
            OR (EXISTS (SELECT 1 FROM troupe_entity WHERE number = :entity) AND (:latest = 0
              OR NOT EXISTS (SELECT 1 FROM troupe_journal j WHERE j.entity = :entity AND j.last_seq > :last)))""", Row::number);

    private FeedLaps() {}

    static int request(Session session, String type) throws SQLException {
        return session.update(REQUEST, type);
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
        Map<Long, String> dead = notNeeded(database, suspects, latestOnly, Integer.MAX_VALUE).stream()
                .collect(groupingBy(
                        Journal.Listed::position, mapping(row -> Long.toString(row.id()), joining(", ", "(", ")"))));
        long top = dead.keySet().stream().mapToLong(at -> at).max().orElse(0);
        Database.Work<Integer> advance = session -> page.isFull()
                ? session.update(
                        ADVANCE,
                        0,
                        page.rows().getLast().position(),
                        page.rows().getLast().id() + 1,
                        type,
                        from.position(),
                        from.row())
                : session.update(ADVANCE, 1, 0, 0, type, from.position(), from.row());
        if (dead.isEmpty()) {
            database.session(advance);
            return;
        }
        database.exclusively(
                session -> { // so that no reader gives these rows a position meanwhile
                    session.update(KEEP_POSITION, top, type, top);
                    for (var rows : dead.entrySet()) {
                        session.update(DELETE + rows.getValue(), type, rows.getKey());
                    }
                    return advance.run(session);
                });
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
