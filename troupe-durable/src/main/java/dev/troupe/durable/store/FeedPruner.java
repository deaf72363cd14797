package dev.troupe.durable.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Deletes the rows of one type's feed that list only deleted entities. Nothing leads from an entity to those rows, so it
 * walks round the feed, for as long as entities are being deleted.
 */
public final class FeedPruner {
    private static final int PAGE_ROWS = 64;
    private static final int COMMITS_PER_PAGE = PAGE_ROWS / 4; // so the walk is four times as fast as the feed can grow
    private static final int MOST_COMMITS_OWED = 4096;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Commit(long position, long id, byte[] entries) {
        Stream<Long> entities(int count) {
            var buffer = ByteBuffer.wrap(entries);
            return IntStream.range(0, Math.min(count, entries.length / (2 * Long.BYTES)))
                    .mapToObj(entry -> buffer.getLong(entry * 2 * Long.BYTES));
        }
    }

    private static final Query<Commit> PAGE = new Query<>(
            "type text, position bigint, row bigint",
            """
            SELECT position, id, entries FROM troupe_feed
            WHERE type = :type AND (position, id) > (:position, :row) ORDER BY position, id LIMIT\s""" + PAGE_ROWS,
            row -> new Commit(row.number(), row.number(), row.bytes()));
    private static final Query<Long> ALIVE =
            new Query<>("entity bigint", "SELECT number FROM troupe_entity WHERE number = :entity", Row::number);

    // Readers number new rows after the highest position, so the rows that have it stay.
    private static final String DELETE = """
            DELETE FROM troupe_feed WHERE type = ? AND position = ?
            AND (position = 0 OR position < (SELECT max(position) FROM troupe_feed WHERE type = ?)) AND id IN""";

    private final String type;
    private final AtomicBoolean deletions = new AtomicBoolean();

    // The walking thread only.
    private long position;
    private long row;
    private int lapsLeft;
    private long paidUpTo; // a commit

    /** Creates a pruner for a type. */
    public FeedPruner(String type) {
        this.type = type;
    }

    /** Notes that an entity has been deleted. Any thread. */
    public void deleted() {
        deletions.set(true);
    }

    /** Prunes one page if the commits up to this one have paid for it, and returns whether they have. */
    public boolean step(Database database, long commit) {
        if (lapsLeft == 0) {
            paidUpTo = Math.max(paidUpTo, commit - MOST_COMMITS_OWED);
        }
        if (deletions.getAndSet(false)) {
            lapsLeft = 2; // the rest of this one, and a whole one
        }
        if (lapsLeft == 0 || commit - paidUpTo < COMMITS_PER_PAGE) {
            return false;
        }
        paidUpTo += COMMITS_PER_PAGE;
        List<Commit> page = database.read(PAGE, List.<Object[]>of(new Object[] {type, position, row}))
                .getFirst();
        withoutLive(database, withoutLive(database, page, 1), Integer.MAX_VALUE).stream()
                .collect(groupingBy(Commit::position, mapping(dead -> Long.toString(dead.id()), joining(", "))))
                .forEach((at, ids) ->
                        database.session(session -> session.update(DELETE + "(" + ids + ")", type, at, type)));
        boolean lapEnded = page.size() < PAGE_ROWS;
        lapsLeft -= lapEnded ? 1 : 0;
        position = lapEnded ? 0 : page.getLast().position();
        row = lapEnded ? 0 : page.getLast().id();
        return true;
    }

    /** Returns the rows none of whose first entities, up to a count, exists. */
    private static List<Commit> withoutLive(Database database, List<Commit> rows, int count) {
        List<Object[]> entities = rows.stream()
                .flatMap(commit -> commit.entities(count))
                .distinct()
                .map(entity -> new Object[] {entity})
                .toList();
        Set<Long> alive = new HashSet<>();
        database.read(ALIVE, entities).forEach(alive::addAll);
        return rows.stream()
                .filter(commit -> commit.entities(count).noneMatch(alive::contains))
                .toList();
    }
}
