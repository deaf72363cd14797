package dev.troupe.durable.client;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.IndexEntry;
import dev.troupe.durable.IndexIncompleteException;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.IndexEntries;
import dev.troupe.durable.store.IndexStates;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks entities up in one index. It answers only from a complete one (D12). */
record IndexReader(Reads reads, String type, String index) {
    private static final long POLL_NANOS = 50_000_000;

    IndexReader {
        requireNonNull(index, "The index's name is null");
    }

    /** Returns the lowest key that is above this one. */
    static String keyAfter(String key) {
        return requireNonNull(key, "The key is null") + '\0';
    }

    /** Checks the id after which a page starts. */
    static String afterId(String id) {
        return Address.wellFormed(requireNonNull(id, "The id to list after is null; use the empty string"), "id");
    }

    List<IndexEntry> page(IndexEntry after, String before, long limit) {
        var entries = new ArrayList<IndexEntry>();
        for (IndexEntries.Found row : reads.read(
                IndexEntries.PAGE,
                type,
                index,
                Address.wellFormed(after.key(), "key"),
                afterId(after.id()),
                Address.wellFormed(before, "key"),
                limit)) {
            if (row.entry() == null) {
                check(row.number());
            } else {
                entries.add(row.entry());
            }
        }
        return List.copyOf(entries);
    }

    long count(String from, String before) {
        Map.Entry<Long, Long> row = reads.read(
                        IndexEntries.COUNT,
                        type,
                        index,
                        Address.wellFormed(from, "key"),
                        "",
                        Address.wellFormed(before, "key"))
                .getFirst();
        check(row.getValue());
        return row.getKey();
    }

    /** Returns false at the timeout. A wait's condition may not block, so this pauses between reads. */
    boolean awaitComplete(MailContext mailContext, long timeoutNanos) {
        Clock clock = mailContext.scheduler().timeouts();
        for (long start = clock.nanoTime(); !isComplete(); ) {
            long left = timeoutNanos - (clock.nanoTime() - start);
            if (left <= 0) {
                return false;
            } else if (mailContext.await("the index " + index, Math.min(left, POLL_NANOS), () -> false)
                    == Wait.Outcome.INTERRUPTED) {
                throw new StoreException("Interrupted while waiting for the index " + index);
            }
        }
        return true;
    }

    private boolean isComplete() {
        try {
            return count("", "") == 0;
        } catch (IndexIncompleteException _) {
            return false;
        }
    }

    private String whyUnfilled() {
        return reads.read(IndexStates.HELD_UP_BY, type, index).stream()
                .map(id -> "filling it is held up by " + new Address(type, id).path()
                        + ", which could not be loaded or did not answer. The log says why. It goes on once that"
                        + " entity works again, or is deleted.")
                .findFirst()
                .orElse("it is still being filled");
    }

    private void check(long condition) {
        String name = "The index " + Paths.quote(index) + " of " + type;
        switch (IndexStates.Condition.of(condition)) {
            case UNKNOWN ->
                throw new IllegalArgumentException(
                        name + " does not exist. Declare it with EntityType.index on the nodes that run the type.");
            case NOT_DECLARED_EVERYWHERE ->
                throw new IndexIncompleteException(
                        name + " is not complete: a node runs the type without declaring it, or did so until just now");
            case FILLING -> throw new IndexIncompleteException(name + " is not complete: " + whyUnfilled());
            case COMPLETE -> {}
        }
    }
}
