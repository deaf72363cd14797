package dev.troupe.durable.store;

import static java.util.stream.Collectors.toSet;

import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;

/**
 * The numbers of deleted entities that the feed may still list (D13). A number would show how often and when its entity
 * wrote, so {@link FeedLaps} blanks it also in rows that other entities need. A deletion adds its number to {@code
 * troupe_erased} in its own commit, and the number stays there until one whole lap has looked for it.
 */
public final class FeedErasure {
    private static final int NUMBERS_PER_LAP = 100_000; // bounds the statements at the end of a lap

    /** Whether a lap over {@code :type} is owed. While projections hold deleted entities back, their purge requests it. */
    static final String OWED = "(EXISTS (SELECT 1 FROM troupe_erased e WHERE e.type = :type)"
            + " AND NOT EXISTS (SELECT 1 FROM troupe_departed d WHERE d.type = :type))";

    private static final Sql ADD = new Sql(
            "type text, entity bigint",
            "INSERT INTO troupe_erased SELECT :type, :entity, 0 {rows} WHERE true ON CONFLICT DO NOTHING");

    private static final Query<Long> BETWEEN = new Query<>(
            "type text, low bigint, high bigint, count bigint",
            "SELECT number FROM troupe_erased WHERE type = :type AND number BETWEEN :low AND :high LIMIT :count",
            Row::number);

    private static final Query<Long> GONE = new Query<>("entity bigint", """
            SELECT :entity WHERE NOT EXISTS (SELECT 1 FROM troupe_departed WHERE number = :entity)
            AND NOT EXISTS (SELECT 1 FROM troupe_entity WHERE number = :entity)""", Row::number);

    private static final String ENTER_LAP = """
            UPDATE troupe_erased SET in_lap = 1 WHERE type = ? AND number <= (
              SELECT max(number) FROM (SELECT number FROM troupe_erased WHERE type = ? ORDER BY number LIMIT ?) lowest)
            AND (SELECT 1 FROM troupe_departed d WHERE d.number = troupe_erased.number LIMIT 1) IS NULL""";

    private FeedErasure() {}

    /** Notes that an entity is being deleted. */
    public static Change request(String type, long entity) {
        return Change.of(ADD, type, entity);
    }

    /** Returns the deleted entities that some rows list, and that no projection has yet to read. */
    static Set<Long> goneFrom(Database database, String type, List<Journal.Listed> rows) {
        LongSummaryStatistics listed = FeedPage.entities(rows).summaryStatistics();
        if (listed.getCount() == 0) {
            return Set.of();
        }
        Object[] range = {type, listed.getMin(), listed.getMax(), listed.getCount()};
        Set<Long> erased =
                Set.copyOf(database.read(BETWEEN, List.<Object[]>of(range)).getFirst());
        boolean cutShort = erased.size() == listed.getCount(); // then it is cheaper to look up the rows' own entities
        List<Object[]> keys = FeedPage.entities(rows)
                .filter(entity -> cutShort || erased.contains(entity))
                .distinct()
                .mapToObj(entity -> new Object[] {entity})
                .toList();
        return keys.isEmpty()
                ? Set.of()
                : database.read(GONE, keys).stream().flatMap(List::stream).collect(toSet());
    }

    /** Forgets the numbers that the lap which has just ended has blanked, and chooses those of the next. */
    static void endLap(Session session, String type) throws SQLException {
        session.update("DELETE FROM troupe_erased WHERE type = ? AND in_lap = 1", type);
        if (session.update(ENTER_LAP, type, type, NUMBERS_PER_LAP) > 0) {
            FeedLaps.request(session, type, 1);
        }
    }
}
