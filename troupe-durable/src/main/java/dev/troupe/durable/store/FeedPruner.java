package dev.troupe.durable.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Deletes the rows of one type's feed that list only deleted entities. Nothing leads from an entity to those rows, so it
 * walks round the feed, for as long as entities are being deleted.
 */
public final class FeedPruner {

    private static final int COMMITS_PER_PAGE =
            Journal.LISTED_ROWS / 4; // so the walk is four times as fast as the feed can grow
    private static final int MOST_COMMITS_OWED = 4096;

    private static final Query<Long> ALIVE = new Query<>("entity bigint", """
            SELECT number FROM troupe_entity WHERE number = :entity
            UNION SELECT number FROM troupe_departed WHERE number = :entity""", Row::number);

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
        List<Journal.Listed> page = database.read(Journal.LISTED, List.<Object[]>of(new Object[] {type, position, row}))
                .getFirst();
        withoutLive(database, withoutLive(database, page, 1), Integer.MAX_VALUE).stream()
                .collect(groupingBy(Journal.Listed::position, mapping(dead -> Long.toString(dead.id()), joining(", "))))
                .forEach((at, ids) ->
                        database.session(session -> session.update(DELETE + "(" + ids + ")", type, at, type)));
        boolean lapEnded = page.size() < Journal.LISTED_ROWS;
        lapsLeft -= lapEnded ? 1 : 0;
        position = lapEnded ? 0 : page.getLast().position();
        row = lapEnded ? 0 : page.getLast().id();
        if (lapEnded) {
            DeletedEvents.purge(database, type); // there may be no projection left to do it
        }
        return true;
    }

    /** Returns the rows none of whose first entities, up to a count, exists. */
    private static List<Journal.Listed> withoutLive(Database database, List<Journal.Listed> rows, int count) {
        List<Object[]> entities = rows.stream()
                .flatMap(commit -> commit.entities().limit(count))
                .distinct()
                .map(entity -> new Object[] {entity})
                .toList();
        Set<Long> alive = new HashSet<>();
        database.read(ALIVE, entities).forEach(alive::addAll);
        return rows.stream()
                .filter(commit -> commit.entities().limit(count).noneMatch(alive::contains))
                .toList();
    }
}
