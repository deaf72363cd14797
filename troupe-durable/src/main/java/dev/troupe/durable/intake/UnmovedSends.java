package dev.troupe.durable.intake;

import dev.troupe.durable.spi.Address;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What this process has written to the intake table, and has not yet moved into mail or found rolled back. Any thread may
 * call it. A transaction of any size takes bounded memory: past {@link #MOST_RECEIVERS}, its receivers go into a filter.
 */
final class UnmovedSends {
    private static final int MOST_RECEIVERS = 100_000;

    /** The sends of one transaction. Once it has ended, this no longer changes. */
    static final class Sends {
        final long transaction;
        long firstId = Long.MAX_VALUE;
        long lastId;
        long count;

        private final Set<Long> receivers = new HashSet<>(); // hashes of their addresses
        private @Nullable ReceiverFilter further;

        Sends(long transaction) {
            this.transaction = transaction;
        }

        boolean includes(Address to) {
            return includes(hash(to));
        }

        private boolean includes(long receiver) {
            return receivers.contains(receiver) || (further != null && further.mayInclude(receiver));
        }

        /** Returns whether the order between these and another transaction's sends may matter. */
        boolean overlaps(Sends other) {
            Sends smaller = further == null && receivers.size() <= other.receivers.size() ? this : other;
            Sends larger = smaller.equals(this) ? other : this;
            return transaction == other.transaction // on SQLite all have the number 0, so they must move together
                    || (further != null && other.further != null)
                    || smaller.receivers.stream().anyMatch(larger::includes);
        }
    }

    private final AtomicLong lastId = new AtomicLong();
    private final Map<Long, Integer> receivers = new ConcurrentHashMap<>(); // how many Sends have each hash
    private final List<ReceiverFilter> filters = new CopyOnWriteArrayList<>();
    private final Map<Long, Sends> open = new HashMap<>(); // guarded by this

    /** Returns the id for a row, which is above that of every earlier send. */
    long nextId() {
        return lastId.incrementAndGet();
    }

    /** Returns the id of the latest send. */
    long lastId() {
        return lastId.get();
    }

    /** Notes a row that has been inserted, before its transaction ends. */
    synchronized void add(long transaction, long id, Address to) {
        Sends sends = open.computeIfAbsent(transaction, Sends::new);
        sends.firstId = Math.min(sends.firstId, id);
        sends.lastId = Math.max(sends.lastId, id);
        long receiver = hash(to);
        if (sends.receivers.size() >= MOST_RECEIVERS) {
            if (sends.further == null) {
                sends.further = new ReceiverFilter();
                filters.add(sends.further);
            }
            sends.further.add(receiver);
        } else if (sends.receivers.add(receiver)) {
            receivers.merge(receiver, 1, Integer::sum);
        }
        sends.count++;
    }

    /** Returns whether every send has been moved or rolled back. */
    boolean isEmpty() {
        return receivers.isEmpty();
    }

    /** Returns whether a message to this entity may still be in the intake table. */
    boolean mayInclude(Address to) {
        if (receivers.isEmpty()) {
            return false;
        }
        long receiver = hash(to);
        return receivers.containsKey(receiver) || filters.stream().anyMatch(filter -> filter.mayInclude(receiver));
    }

    /** Returns whether a transaction that is still open may have sent to this entity. */
    synchronized boolean hasSent(long transaction, Address to) {
        Sends sends = open.get(transaction);
        return sends != null && sends.includes(to);
    }

    /** Returns whether some transaction is not known to have ended. */
    synchronized boolean anyOpen() {
        return !open.isEmpty();
    }

    /** Hands over the sends of the transactions that have ended. */
    synchronized void takeEnded(LongPredicate hasEnded, List<Sends> taken) {
        open.values().removeIf(sends -> hasEnded.test(sends.transaction) && taken.add(sends));
    }

    /** Forgets sends that have been moved or rolled back. */
    void done(Sends sends) {
        if (sends.further != null) {
            filters.remove(sends.further);
        }
        sends.receivers.forEach(hash -> receivers.computeIfPresent(hash, (_, count) -> count == 1 ? null : count - 1));
    }

    /** FNV-1a, in 64 bits. {@code String.hashCode} collides on short, ordinary ids. */
    private static long hash(Address address) {
        long hash = address.type().hashCode();
        for (int i = 0; i < address.id().length(); i++) {
            hash = (hash ^ address.id().charAt(i)) * 0x100000001B3L;
        }
        return hash;
    }
}
