package dev.troupe.workflow.limit;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The front of a limit's line. The line itself is in rows, and this holds a bounded part of it. It does no I/O: it says which
 * pages it wants, and is given them. Turn owner only.
 *
 * <p>One scan goes through the rows by position. A waiter whose key has room takes a place of that key and is ready. Any other
 * is passed over, so that a busy key holds up nobody else. When such a key has room again, its own rows are read from where
 * the scan first passed it.
 */
final class WaitingLine {
    // I1: a key's `used` counts its ready waiters, and the places that `poll` or `occupy` has given and
    //     `vacate` or `putBack` has not freed.
    // I2: each row up to `scanned` has been ready, or is in its key's `next`, or is after its key's `readAfter`.
    // I3: at most one page is being read for the scan, and one for each key.
    /** The most waiters that are taken in as they arrive. They take about 4 MB. */
    static final int MAX_READY = 10_000;

    private static final int PAGE_SIZE = 1000;
    private static final int KEY_PAGE_SIZE = 32;
    private static final String SCAN = "";
    private static final Comparator<Waiter> BY_POSITION = Comparator.comparingLong(Waiter::position);

    /** Rows to read: of one key, or with an empty key, of all. */
    record Page(String key, long after, long upTo, int size) {}

    private static final class Key {
        private final Queue<Waiter> next = new PriorityQueue<>(1, BY_POSITION);
        private int used;
        private long readAfter; // rows of the key up to here have been taken in
        private long lastPassed; // the last that is only in the table
        private boolean reading;

        boolean hasUnreadRows() {
            return readAfter < lastPassed;
        }
    }

    private final int perKey;
    private final Queue<Waiter> ready = new PriorityQueue<>(BY_POSITION);
    private final Map<String, Key> keys = new HashMap<>();
    private final Set<String> keysToRead = new LinkedHashSet<>();
    private long last;
    private long scanned;
    private int pagesOut;
    private boolean scanning;

    /**
     * Creates a line of which nothing has been read.
     *
     * @param perKey 0 if keys are not limited
     * @param last the highest position so far
     * @param occupied the key of each permit that is held or reserved
     */
    WaitingLine(int perKey, long last, Collection<String> occupied) {
        this.perKey = perKey;
        this.last = last;
        occupied.forEach(this::occupy);
    }

    long lastPosition() {
        return last;
    }

    /** Takes note of a new waiter, whose position is one more than the last. */
    void add(Waiter waiter) {
        if (scanned == last && ready.size() < MAX_READY) {
            scan(waiter);
        }
        last = waiter.position();
    }

    /** Removes the first waiter whose key has room. Call {@link #vacate} when it no longer needs that. */
    @Nullable
    Waiter poll() {
        Waiter first;
        while ((first = ready.poll()) != null && isOverbooked(first.key())) {
            putBack(first);
        }
        return first;
    }

    /** Returns a waiter that {@link #poll} has removed to its position. */
    void putBack(Waiter waiter) {
        Key key = keys.get(waiter.key());
        if (key == null) {
            ready.add(waiter);
        } else {
            key.next.add(waiter);
            vacate(waiter.key());
        }
    }

    /** Takes a place of a key out of turn, even one that a waiter has. {@link #vacate} frees it. */
    void occupy(String name) {
        if (isLimited(name)) {
            keys.computeIfAbsent(name, _ -> new Key()).used++;
        }
    }

    /** Returns whether more places of a key are taken than it has, so that a waiter must give its own back. */
    boolean isOverbooked(String name) {
        Key key = keys.get(name);
        return key != null && key.used > perKey;
    }

    boolean hasReady() {
        return !ready.isEmpty();
    }

    /** Returns whether all rows have been scanned, and fewer than so many waiters are ready. */
    boolean isShorterThan(int waiters) {
        return scanned == last && ready.size() < waiters;
    }

    boolean isReading() {
        return pagesOut > 0;
    }

    /** Frees a place of a key. */
    void vacate(String name) {
        Key key = keys.get(name);
        if (key != null) {
            key.used--;
            promote(name, key);
        }
    }

    /** Returns the pages to read now. Each must come back through {@link #accept}. */
    List<Page> wantedPages() {
        var pages = new ArrayList<Page>(0);
        if (!scanning && scanned < last && ready.size() < PAGE_SIZE / 2) {
            scanning = true;
            pages.add(new Page(SCAN, scanned, last, PAGE_SIZE));
        }
        for (String name : keysToRead) {
            Key key = Objects.requireNonNull(keys.get(name));
            pages.add(new Page(name, key.readAfter, key.lastPassed, KEY_PAGE_SIZE));
        }
        keysToRead.clear();
        pagesOut += pages.size();
        return pages;
    }

    /** Takes the rows of a page. */
    void accept(String name, long upTo, List<Waiter> rows) {
        pagesOut--;
        if (name.equals(SCAN)) {
            scanning = false;
            rows.forEach(this::scan);
            scanned = rows.size() < PAGE_SIZE ? upTo : scanned;
        } else {
            Key key = Objects.requireNonNull(keys.get(name));
            key.reading = false;
            key.next.addAll(rows);
            key.readAfter = rows.size() < KEY_PAGE_SIZE ? upTo : rows.getLast().position();
            promote(name, key);
        }
    }

    private void scan(Waiter waiter) {
        scanned = waiter.position();
        if (!isLimited(waiter.key())) {
            ready.add(waiter);
            return;
        }
        Key key = keys.computeIfAbsent(waiter.key(), _ -> new Key());
        if (key.hasUnreadRows()) {
            key.lastPassed = waiter.position();
        } else if (key.next.size() < KEY_PAGE_SIZE) {
            key.next.add(waiter);
        } else {
            key.readAfter = waiter.position() - 1;
            key.lastPassed = waiter.position();
        }
        promote(waiter.key(), key);
    }

    private void promote(String name, Key key) {
        for (; key.used < perKey && !key.next.isEmpty(); key.used++) {
            ready.add(key.next.remove());
        }
        if (key.hasUnreadRows() && !key.reading && key.next.size() < KEY_PAGE_SIZE / 2) {
            key.reading = true;
            keysToRead.add(name);
        } else if (key.used == 0 && !key.reading) {
            keys.remove(name);
        }
    }

    /** Returns whether the waiters with this key may have to wait for each other. */
    boolean isLimited(String key) {
        return perKey > 0 && !key.isEmpty();
    }
}
