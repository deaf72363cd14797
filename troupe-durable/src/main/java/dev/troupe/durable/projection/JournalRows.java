package dev.troupe.durable.projection;

import dev.troupe.durable.projection.Feed.Link;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the journal rows that a feed lists. Those that this node has just committed are still in memory, so a projection
 * that keeps up reads none from the store.
 */
final class JournalRows {
    /**
     * What a link leads to.
     *
     * @param data null if the journal row is missing
     * @param departed whether the entity has been deleted
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Found(String id, byte @Nullable [] data, boolean departed) {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Small(long lastSeq, @Nullable String id, byte @Nullable [] data) {}

    private static final int RECENT_BYTES = 8 << 20;
    private static final int ROW_OVERHEAD_BYTES = 100;
    private static final int LARGE_PER_READ = 32; // a journal row can have megabytes

    // Gives the id with the first row only, and the data of rows so small that a whole page of them fits in memory.
    private static final Query<Small> RANGE = new Query<>(
            "entity bigint, first bigint, last bigint",
            """
            SELECT j.last_seq,
              CASE WHEN j.last_seq = :first THEN (SELECT e.entity FROM troupe_entity e WHERE e.number = :entity) END,
              CASE WHEN length(j.data) <= 2048 THEN j.data END
            FROM troupe_journal j WHERE j.entity = :entity AND j.last_seq BETWEEN :first AND :last ORDER BY j.last_seq""",
            row -> new Small(row.number(), row.textOrNull(), row.bytesOrNull()));
    private static final Query<Found> ONE = new Query<>(
            "entity bigint, last bigint", """
            SELECT e.entity, (SELECT data FROM troupe_journal j WHERE j.entity = :entity AND j.last_seq = :last), 0
            FROM troupe_entity e WHERE e.number = :entity
            UNION ALL SELECT d.entity, d.data, 1 FROM troupe_departed d WHERE d.number = :entity AND d.last_seq = :last""", row -> new Found(row.text(), row.bytesOrNull(), row.number() == 1));

    private final Database database;

    // Guarded by this.
    private final NavigableMap<Long, List<Journal.Appended>> recent = new TreeMap<>(); // by commit
    private long recentBytes;

    JournalRows(Database database) {
        this.database = database;
    }

    /** Keeps the rows of a commit for a while. Any thread. */
    synchronized void committed(long commit, List<Journal.Appended> rows) {
        if (!rows.isEmpty()) {
            recent.put(commit, rows);
            recentBytes += bytes(rows);
        }
        while (recentBytes > RECENT_BYTES) {
            recentBytes -= bytes(recent.pollFirstEntry().getValue());
        }
    }

    private static long bytes(List<Journal.Appended> rows) {
        long bytes = 0;
        for (Journal.Appended row : rows) {
            bytes += row.data().length + ROW_OVERHEAD_BYTES;
        }
        return bytes;
    }

    /** Returns a reader for a page of links. It blocks on the store. */
    Page page(List<Link> links) {
        var page = new Page(links);
        page.fromMemory();
        page.fromStore();
        return page;
    }

    /** The rows of some links, to be taken in order. The runner's thread only. */
    final class Page {
        private static final Found GONE = new Found("", null, true);

        private final List<Link> links;
        private final @Nullable Found[] found;

        private Page(List<Link> links) {
            this.links = links;
            found = new Found[links.size()];
        }

        /** Returns what a link leads to, or null if its entity was deleted before the projection began. It may block. */
        @Nullable
        Found take(int index) {
            if (found[index] == null) {
                readLarge(index);
            }
            Found row = found[index];
            found[index] = null;
            return GONE.equals(row) ? null : row;
        }

        private void fromMemory() {
            List<Journal.Appended> rows = List.of();
            for (int i = 0; i < found.length; i++) {
                Link link = links.get(i);
                if (i == 0 || link.commit() != links.get(i - 1).commit()) {
                    rows = recentRows(link.commit() >> Database.ORDINAL_BITS, i == 0);
                }
                Journal.Appended row = link.before().entry() < rows.size()
                        ? rows.get((int) link.before().entry())
                        : null;
                if (row != null && row.entity() == link.entity() && row.lastSeq() == link.lastSeq()) {
                    found[i] = new Found(row.id(), row.data(), false);
                }
            }
        }

        private void fromStore() {
            Map<Long, List<Integer>> byEntity = new LinkedHashMap<>();
            for (int i = 0; i < found.length; i++) {
                if (found[i] == null) {
                    byEntity.computeIfAbsent(links.get(i).entity(), _ -> new ArrayList<>(2))
                            .add(i);
                }
            }
            if (byEntity.isEmpty()) {
                return;
            }
            List<Object[]> ranges = new ArrayList<>();
            byEntity.forEach((entity, wanted) -> ranges.add(new Object[] {
                entity,
                links.get(wanted.getFirst()).lastSeq(),
                links.get(wanted.getLast()).lastSeq()
            }));
            var answers = database.read(RANGE, ranges).iterator();
            byEntity.values().forEach(wanted -> fill(wanted, answers.next()));
        }

        /** Whatever does not line up is left to {@link #readLarge}, which can tell why. */
        private void fill(List<Integer> wanted, List<Small> rows) {
            String id = rows.isEmpty() ? null : rows.getFirst().id();
            for (int i = 0; id != null && i < Math.min(wanted.size(), rows.size()); i++) {
                Small row = rows.get(i);
                if (row.data() != null
                        && row.lastSeq() == links.get(wanted.get(i)).lastSeq()) {
                    found[wanted.get(i)] = new Found(id, row.data(), false);
                }
            }
        }

        private void readLarge(int from) {
            int[] wanted = IntStream.range(from, found.length)
                    .filter(i -> found[i] == null)
                    .limit(LARGE_PER_READ)
                    .toArray();
            List<List<Found>> rows = database.read(
                    ONE,
                    Arrays.stream(wanted)
                            .mapToObj(i -> new Object[] {
                                links.get(i).entity(), links.get(i).lastSeq()
                            })
                            .toList());
            for (int i = 0; i < wanted.length; i++) {
                found[wanted[i]] = rows.get(i).isEmpty() ? GONE : rows.get(i).getFirst();
            }
        }
    }

    private synchronized List<Journal.Appended> recentRows(long commit, boolean dropEarlier) {
        while (dropEarlier && !recent.isEmpty() && recent.firstKey() < commit) {
            recentBytes -= bytes(recent.pollFirstEntry().getValue());
        }
        return recent.getOrDefault(commit, List.of());
    }
}
