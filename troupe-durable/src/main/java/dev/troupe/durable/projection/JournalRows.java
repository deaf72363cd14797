package dev.troupe.durable.projection;

import dev.troupe.durable.projection.JournalFeed.Link;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The journal rows that a page of links leads to, to be taken in order by one thread. One read gets the small rows, and
 * the sizes of the others. Those are read when their turn comes, so memory stays near the page's size in bytes.
 */
final class JournalRows {
    /**
     * What a link leads to.
     *
     * @param data null if the row is missing, and then its size is 0, or has not been read yet
     * @param departed whether the entity has been deleted
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Found(String id, long lastSeq, long size, byte @Nullable [] data, boolean departed) {}

    // An entity that exists gives a row even if its journal has none in the range.
    private static final Query<Found> RANGE = new Query<>(
            "entity bigint, first bigint, last bigint, small bigint",
            """
            SELECT e.entity, j.last_seq, length(j.data), CASE WHEN length(j.data) <= :small THEN j.data END, 0
            FROM troupe_entity e LEFT JOIN troupe_journal j ON j.entity = :entity AND j.last_seq BETWEEN :first AND :last
            WHERE e.number = :entity
            UNION ALL SELECT d.entity, d.last_seq, length(d.data), CASE WHEN length(d.data) <= :small THEN d.data END, 1
            FROM troupe_departed d WHERE d.number = :entity AND d.last_seq BETWEEN :first AND :last""",
            row -> new Found(row.text(), row.number(), row.number(), row.bytesOrNull(), row.number() == 1));

    private final Database database;
    private final boolean latestOnly;
    private final List<Link> links;
    private final long pageBytes;
    private final @Nullable Found[] found;

    /** Blocks on the store, unless every row is among the recent ones. */
    JournalRows(Database database, ProjectedType type, List<Link> links, @Nullable RecentRows recent, long pageBytes) {
        this.database = database;
        this.latestOnly = type.latestOnly();
        this.links = links;
        this.pageBytes = pageBytes;
        found = new Found[links.size()];
        if (recent != null) {
            fillFrom(recent);
        }
        read(
                IntStream.range(0, found.length)
                        .filter(i -> found[i] == null)
                        .boxed()
                        .toList(),
                pageBytes / Math.max(1, links.size()));
    }

    /**
     * Returns what a link leads to. It may block.
     *
     * @return null if its entity was deleted before the projection began, or a later link brings a later state
     */
    @Nullable
    Found take(int index) {
        if (unreadBytes(index) > 0) {
            readLarge(index);
        }
        Found row = found[index];
        found[index] = null;
        return row;
    }

    private void fillFrom(RecentRows recent) {
        List<Journal.Appended> rows = List.of();
        for (int i = 0; i < found.length; i++) {
            Link link = links.get(i);
            if (i == 0 || link.commit() != links.get(i - 1).commit()) {
                rows = recent.of(link.commit() >> Database.ORDINAL_BITS);
            }
            long entry = link.before().entry();
            Journal.Appended row = entry < rows.size() ? rows.get((int) entry) : null;
            if (row != null && row.entity() == link.entity() && row.lastSeq() == link.lastSeq()) {
                found[i] = new Found(row.id(), row.lastSeq(), row.data().length, row.data(), false);
            }
        }
    }

    private long unreadBytes(int index) {
        Found row = found[index];
        return row == null || row.data() != null ? 0 : row.size();
    }

    private void readLarge(int from) {
        List<Integer> wanted = new ArrayList<>();
        long bytes = 0;
        for (int i = from; i < found.length; i++) {
            if (unreadBytes(i) > 0) {
                bytes += unreadBytes(i);
                if (bytes > pageBytes && !wanted.isEmpty()) {
                    break;
                }
                wanted.add(i);
            }
        }
        read(wanted, Long.MAX_VALUE);
    }

    /** Reads the links at these indexes, with the data of each row up to a size. */
    private void read(List<Integer> wanted, long smallBytes) {
        if (wanted.isEmpty()) {
            return;
        }
        Map<Long, List<Integer>> byEntity = new LinkedHashMap<>();
        wanted.forEach(i -> byEntity.computeIfAbsent(links.get(i).entity(), _ -> new ArrayList<>(2))
                .add(i));
        List<Object[]> ranges = new ArrayList<>();
        byEntity.forEach((entity, indexes) -> {
            long last = latestOnly
                    ? DeletedEvents.TOMBSTONE
                    : links.get(indexes.getLast()).lastSeq();
            ranges.add(new Object[] {entity, links.get(indexes.getFirst()).lastSeq(), last, smallBytes});
        });
        var answers = database.read(RANGE, ranges).iterator();
        byEntity.values().forEach(indexes -> fill(indexes, answers.next()));
    }

    private void fill(List<Integer> indexes, List<Found> rows) {
        Map<Long, Found> bySeq = new HashMap<>();
        Found latest = null;
        for (Found row : rows) {
            bySeq.put(row.lastSeq(), row);
            if (row.lastSeq() != DeletedEvents.TOMBSTONE && (latest == null || row.lastSeq() > latest.lastSeq())) {
                latest = row;
            }
        }
        for (int i : indexes.reversed()) {
            Link link = links.get(i);
            Found row = bySeq.get(link.lastSeq());
            if (latestOnly && !link.isTombstone()) {
                row = latest;
                latest = null;
            } else if (row == null && latest != null && !latest.departed()) {
                row = new Found(latest.id(), link.lastSeq(), 0, null, false);
            }
            found[i] = row;
        }
    }
}
