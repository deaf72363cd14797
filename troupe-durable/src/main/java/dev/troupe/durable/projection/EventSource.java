package dev.troupe.durable.projection;

import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.recovery.JournalReader;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.Journal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one projection's events come from: the feed, the journal rows that it lists, and their codec. */
record EventSource(ProjectionContext node, ProjectedType type, JournalFeed feed, RecentRows recent) {
    private static final int PEEK_BYTES = 64 << 10;

    EventSource(ProjectionContext node, ProjectedType type) {
        this(node, type, new JournalFeed(node.database(), type.name()), new RecentRows(node.budget()));
    }

    JournalRows rows(List<JournalFeed.Link> links, long pageBytes) {
        return new JournalRows(node.database(), type, links, recent, pageBytes);
    }

    /** Decodes a journal row, or throws {@link StoreException} if it is missing, damaged or of a newer release. */
    List<Recorded<Object>> open(long entity, JournalRows.Found row) {
        byte[] data = row.data();
        if (data == null) {
            throw new StoreException("Its record is missing from troupe_journal");
        }
        return new JournalReader(Reads.direct(node.database()), type.events(), node.references(), addressOf(row.id()))
                .open(entity, new Journal.Entry(row.lastSeq(), data), row.lastSeq() - 1);
    }

    Address addressOf(String id) {
        return new Address(type.name(), id);
    }

    /** Returns the age of the next event from a place on, or zero if none is near. Any thread may call it. */
    Duration lag(FeedPosition from) {
        List<JournalFeed.Link> links = feed.peek(from);
        var rows = new JournalRows(node.database(), type, links, null, PEEK_BYTES);
        for (int i = 0; i < links.size(); i++) {
            JournalRows.Found row = rows.take(i);
            Instant at = row == null ? null : committedAt(links.get(i), row);
            if (at != null) {
                Duration age = Duration.between(at, node.scheduler().clock().now());
                return age.isNegative() ? Duration.ZERO : age;
            }
        }
        return Duration.ZERO;
    }

    /** Returns null if the row is missing or fails its checksum. */
    static @Nullable Instant committedAt(JournalFeed.Link link, JournalRows.Found row) {
        byte[] data = row.data();
        try {
            return data == null
                    ? null
                    : Instant.ofEpochMilli(
                            link.isTombstone()
                                    ? DeletedEvents.millisOf(data)
                                    : new Journal.Entry(row.lastSeq(), data)
                                            .open(link.entity())
                                            .atMillis());
        } catch (IllegalArgumentException _) {
            return null;
        }
    }
}
