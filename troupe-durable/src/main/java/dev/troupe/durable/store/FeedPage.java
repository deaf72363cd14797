package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Consecutive rows of one type's feed, by position and id.
 *
 * @param isFull whether a limit ended the page, so that more rows may follow
 */
public record FeedPage(List<Journal.Listed> rows, boolean isFull) {
    /** The size of one entry of a feed row. */
    public static final int ENTRY_BYTES = 2 * Long.BYTES;

    /** Names a journal row, or a tombstone. */
    public record Entry(long entity, long lastSeq) {}

    private static final Query<Journal.Listed> PAGE = new Query<>(
            "type text, position bigint, row bigint, count bigint, bytes bigint",
            """
            SELECT position, id, entries FROM (
              SELECT p.*, sum(length(entries)) OVER (ORDER BY position, id ROWS UNBOUNDED PRECEDING) - length(entries) AS ahead
              FROM (SELECT position, id, entries FROM troupe_feed
                WHERE type = :type AND (position, id) >= (:position, :row) ORDER BY position, id LIMIT :count) p) sized
            WHERE ahead < :bytes ORDER BY position, id""",
            row -> new Journal.Listed(row.number(), row.number(), row.bytes()));

    /** Reads from a position and an id on. The page ends at a count of rows, or with the row that reaches a size. */
    public static FeedPage read(Database database, String type, long position, long row, long count, long bytes) {
        List<Journal.Listed> rows = database.read(
                        PAGE, List.<Object[]>of(new Object[] {type, position, row, count, bytes}))
                .getFirst();
        long size = rows.stream().mapToLong(listed -> listed.entries().length).sum();
        return new FeedPage(rows, rows.size() == count || size >= bytes);
    }

    /** Returns the entries of a row that are not blank, in order. */
    public static Stream<Entry> entries(Journal.Listed row) {
        var buffer = ByteBuffer.wrap(row.entries());
        return IntStream.range(0, row.entries().length / ENTRY_BYTES)
                .mapToObj(i -> new Entry(buffer.getLong(i * ENTRY_BYTES), buffer.getLong(i * ENTRY_BYTES + Long.BYTES)))
                .filter(entry -> entry.entity() != 0);
    }

    static LongStream entities(List<Journal.Listed> rows) {
        return rows.stream().flatMap(FeedPage::entries).mapToLong(Entry::entity);
    }

    /** Returns a row's entries with zeros for some entities. The others keep their places, which projections count. */
    static byte[] without(Journal.Listed row, Set<Long> entities) {
        var buffer = ByteBuffer.wrap(row.entries().clone());
        for (int at = 0; at < buffer.limit(); at += ENTRY_BYTES) {
            if (entities.contains(buffer.getLong(at))) {
                buffer.putLong(at, 0).putLong(at + Long.BYTES, 0);
            }
        }
        return buffer.array();
    }
}
