package dev.troupe.durable.recovery;

import dev.troupe.durable.Recorded;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.Journal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads an entity's events in order, in bounded memory, and skips none (D6). */
public record JournalReader(Reads reads, Codec<Object> codec, References references, Address address) {
    private static final long PAGE_BYTES = 512 << 10;
    private static final long FIRST_ROWS = 1024;

    /** Gives the events after one number, up to another. Throws {@code StoreException} at one that cannot be read. */
    public void read(long entity, long after, long last, Consumer<Recorded<Object>> consumer) {
        long seq = after;
        for (long rows = FIRST_ROWS; seq < last; ) {
            List<Journal.Entry> page = reads.read(Journal.PAGE, entity, seq, Math.min(rows, last - seq), PAGE_BYTES);
            rows = 2L * page.size(); // PostgreSQL weighs every row that it is offered, also those that do not fit
            if (page.isEmpty()) {
                throw missing(seq + 1, last);
            }
            for (int row = 0; row < page.size() && seq < last; row++) {
                List<Recorded<Object>> events = open(entity, page.get(row), seq);
                if (events.getFirst().seq() > seq + 1 && page.get(row).isBase(entity)) {
                    events.forEach(consumer); // all of them, since they stand for those that were asked for
                    seq = events.getLast().seq();
                    continue;
                }
                for (Recorded<Object> event : events) {
                    if (seq == last) {
                        return;
                    } else if (event.seq() > seq + 1) {
                        throw missing(seq + 1, event.seq() - 1);
                    } else if (event.seq() > seq) {
                        consumer.accept(event);
                        seq++;
                    }
                }
            }
        }
    }

    /** Returns the events of one journal row. Those up to {@code after} only name the row if it is damaged. */
    public List<Recorded<Object>> open(long entity, Journal.Entry entry, long after) {
        try {
            Journal.Events row = entry.open(entity);
            List<Object> events = codec.decodeAll(row.encoded(), references);
            if (events.size() != entry.lastSeq() - row.firstSeq() + 1) {
                throw new IllegalArgumentException("it holds " + events.size() + " events");
            }
            var at = Instant.ofEpochMilli(row.atMillis());
            var recorded = new ArrayList<Recorded<Object>>(events.size());
            events.forEach(event -> recorded.add(new Recorded<>(row.firstSeq() + recorded.size(), at, event)));
            return recorded;
        } catch (IllegalArgumentException e) {
            throw new CorruptRecordException(
                    "The record of " + events(after + 1, entry.lastSeq()) + " (troupe_journal: entity " + entity
                            + ", last_seq " + entry.lastSeq() + ") cannot be read: " + e.getMessage(),
                    e);
        }
    }

    /** Throws unless the journal reaches as far as the entity's row and its snapshot say that it must. */
    public void checkEnd(Journal.Head head) {
        long least = Math.max(head.snapshotSeq(), head.entity() != 0 ? 1 : 0);
        if (head.lastSeq() < least) {
            throw missing(head.lastSeq() + 1, least);
        }
    }

    CorruptRecordException missing(long first, long last) {
        return new CorruptRecordException(
                "The record of " + events(first, last) + " is missing from troupe_journal", null);
    }

    private String events(long first, long last) {
        return (first >= last ? "event " + last : "events " + first + " to " + last) + " of " + address.path();
    }
}
