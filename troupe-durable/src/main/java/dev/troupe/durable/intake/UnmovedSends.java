package dev.troupe.durable.intake;

import dev.troupe.durable.spi.Address;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What this process has written to the intake table, and has not yet moved into mail or found rolled back. Any thread may
 * call it. Receivers are remembered by a short hash, so that a transaction of any size takes bounded memory.
 */
final class UnmovedSends {
    private static final int HASH_MASK = 0xFFFF;

    /** Sends of one transaction. Once taken, it no longer changes. */
    static final class Sends {
        final long transaction;
        final Set<Integer> receivers = new HashSet<>();
        long firstId = Long.MAX_VALUE;
        long lastId;

        Sends(long transaction) {
            this.transaction = transaction;
        }
    }

    private final AtomicLong lastId = new AtomicLong();
    private final Map<Integer, Integer> receivers = new ConcurrentHashMap<>(); // how many Sends have each hash
    private final Map<Long, Sends> untaken = new HashMap<>(); // guarded by this

    /** Returns the id for a row, which is above that of every earlier send. */
    long nextId() {
        return lastId.incrementAndGet();
    }

    /** Notes a row that has been inserted. The caller's transaction cannot have committed yet. */
    synchronized void add(long transaction, long id, Address to) {
        Sends sends = untaken.computeIfAbsent(transaction, Sends::new);
        sends.firstId = Math.min(sends.firstId, id);
        sends.lastId = Math.max(sends.lastId, id);
        if (sends.receivers.add(hash(to))) {
            receivers.merge(hash(to), 1, Integer::sum);
        }
    }

    /** Returns whether every send has been moved or rolled back. */
    boolean isEmpty() {
        return receivers.isEmpty();
    }

    /** Returns whether a message to this entity may still be in the intake table. */
    boolean mayInclude(Address to) {
        return !receivers.isEmpty() && receivers.containsKey(hash(to));
    }

    /** Adds what has been sent since the last call to a list, and returns whether there was any. */
    synchronized boolean drainTo(List<Sends> taken) {
        boolean any = taken.addAll(untaken.values());
        untaken.clear();
        return any;
    }

    /** Returns whether {@link #drainTo} would add anything. */
    synchronized boolean hasNew() {
        return !untaken.isEmpty();
    }

    /** Forgets sends that have been moved or rolled back. */
    void done(Sends sends) {
        sends.receivers.forEach(hash -> receivers.computeIfPresent(hash, (_, count) -> count == 1 ? null : count - 1));
    }

    private static int hash(Address address) {
        return address.hashCode() & HASH_MASK;
    }
}
