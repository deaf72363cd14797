package dev.troupe.durable.follow;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.Follower;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.follow.JournalWatcher.Tail;
import dev.troupe.durable.recovery.JournalReader;
import dev.troupe.durable.store.Journal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.NoSuchElementException;
import java.util.Queue;

/** Follows one entity's events, and holds at most a small page of them. One thread uses it at a time. */
public final class EventFollower implements Follower<Recorded<Object>> {
    private static final long PAGE_ROWS = 256;
    private static final long PAGE_BYTES = 64 << 10;

    private final JournalWatcher watcher;
    private final JournalReader journal;

    private final Queue<Journal.Entry> rows = new ArrayDeque<>();
    private final Queue<Recorded<Object>> events = new ArrayDeque<>();
    private Tail tail;
    private long decodedUpTo;
    private boolean ended;

    /** Starts after an event. It blocks on the store, to learn which entity has the id now. */
    public EventFollower(JournalWatcher watcher, JournalReader journal, long after) {
        this.watcher = watcher;
        this.journal = journal;

        decodedUpTo = after;
        tail = watcher.tail(journal.address());
        ended = tail.lastSeq() < after;
    }

    @Override
    public boolean await(Duration timeout) {
        return fill(timeout.isZero() ? 0 : Target.nanos(timeout, "timeout"));
    }

    @Override
    public boolean hasNext() {
        return fill(Target.FOREVER) && !events.isEmpty();
    }

    @Override
    public Recorded<Object> next() {
        if (!hasNext()) {
            throw new NoSuchElementException(journal.address().path() + " has been deleted");
        }
        return events.remove();
    }

    private boolean fill(long timeoutNanos) {
        while (events.isEmpty() && !ended) {
            if (!rows.isEmpty()) {
                decodeRow();
            } else if (tail.lastSeq() > decodedUpTo) {
                readPage();
            } else {
                Tail found = watcher.await(journal.address(), this::isNews, timeoutNanos);
                if (!isNews(found)) {
                    return false;
                }
                ended = isOfAnotherEntity(found) || found.lastSeq() < decodedUpTo;
                tail = found;
            }
        }
        return true;
    }

    private boolean isNews(Tail found) {
        return found.lastSeq() != decodedUpTo || isOfAnotherEntity(found);
    }

    private boolean isOfAnotherEntity(Tail found) {
        return tail.entity() != 0 && found.entity() != tail.entity();
    }

    private void readPage() {
        rows.addAll(journal.reads().read(Journal.PAGE, tail.entity(), decodedUpTo, PAGE_ROWS, PAGE_BYTES));
        if (rows.isEmpty()) {
            ended = isOfAnotherEntity(watcher.tail(journal.address()));
            if (!ended) {
                throw missing();
            }
        }
    }

    private void decodeRow() {
        var decoded = journal.open(tail.entity(), rows.element(), decodedUpTo);
        if (decoded.getFirst().seq() > decodedUpTo + 1 && !rows.element().isBase(tail.entity())) {
            throw missing();
        }
        decoded.stream().filter(event -> event.seq() > decodedUpTo).forEach(events::add);
        decodedUpTo = rows.remove().lastSeq();
    }

    private StoreException missing() {
        return new StoreException("The record of event " + (decodedUpTo + 1) + " of "
                + journal.address().path() + " is missing from troupe_journal");
    }
}
