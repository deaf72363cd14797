package dev.troupe.durable.commit;

import dev.troupe.durable.commit.Reader.Read;
import dev.troupe.durable.sql.Query;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The reads that wait for a {@link Reader}'s threads. Any thread may call it.
 *
 * <ol>
 *   <li>Queries take turns, and the reads of one query run together, oldest first.
 *   <li>A read whose batch has failed is a suspect. Suspects run singly, and one at a time.
 *   <li>The last free thread takes neither a suspect nor a query that is running already. So one slow query or one slow
 *       row cannot occupy all threads.
 * </ol>
 */
final class ReadQueue {
    private static final int BATCH_READS = 256;

    /** Reads of one query that share a round trip. */
    record Group(Query<?> query, List<Read<?>> reads, boolean suspect) {}

    private final int threads;
    private final Queue<Read<?>> arrivals = new ConcurrentLinkedQueue<>(); // so that callers take no lock

    // Guarded by this.
    private final SequencedMap<Query<?>, Deque<Read<?>>> byQuery = new LinkedHashMap<>();
    private final Queue<Read<?>> suspects = new ArrayDeque<>();
    private final List<Group> running = new ArrayList<>();

    ReadQueue(int threads) {
        this.threads = threads;
    }

    void add(Read<?> read) {
        arrivals.add(read);
    }

    /** Returns the next reads to run, which the caller must {@link #giveBack}, or null if it may take none. */
    synchronized @Nullable Group take() {
        sortArrivals();
        boolean lastThread = running.size() == threads - 1;
        suspects.removeIf(Read::getAsBoolean);
        if (!lastThread && !suspects.isEmpty() && running.stream().noneMatch(Group::suspect)) {
            Read<?> read = suspects.element();
            Group group = start(new Group(read.query, List.of(read), true));
            suspects.remove();
            return group;
        }
        for (Query<?> query : List.copyOf(byQuery.keySet())) {
            if (!lastThread || running.stream().noneMatch(group -> group.query().equals(query))) {
                Group group = takeOf(query);
                if (group != null) {
                    return group;
                }
            }
        }
        return null;
    }

    private @Nullable Group takeOf(Query<?> query) {
        Deque<Read<?>> waiting = Objects.requireNonNull(byQuery.remove(query));
        var reads = new ArrayList<Read<?>>(Math.min(waiting.size(), BATCH_READS));
        while (reads.size() < BATCH_READS && !waiting.isEmpty()) {
            Read<?> read = waiting.remove();
            if (!read.getAsBoolean()) {
                reads.add(read);
            }
        }
        if (!waiting.isEmpty()) {
            byQuery.putLast(query, waiting);
        }
        return reads.isEmpty() ? null : start(new Group(query, reads, false));
    }

    private Group start(Group group) {
        running.add(group);
        return group;
    }

    /** Ends a group's run. Its reads that have not ended wait again, as suspects or at the front of their query's line. */
    synchronized void giveBack(Group group, boolean suspect) {
        for (Read<?> read : suspect ? group.reads() : group.reads().reversed()) {
            if (suspect) {
                suspects.add(read);
            } else if (!read.getAsBoolean()) {
                waitingFor(read.query).addFirst(read);
            }
        }
        running.remove(group);
    }

    /** Forgets the reads that were cancelled. Otherwise they would pile up behind a read that an outage holds up. */
    synchronized void dropCancelled() {
        sortArrivals();
        byQuery.values().forEach(waiting -> waiting.removeIf(Read::getAsBoolean));
    }

    /** Removes and returns every read that waits. */
    synchronized List<Read<?>> drain() {
        sortArrivals();
        var all = new ArrayList<>(suspects);
        byQuery.values().forEach(all::addAll);
        suspects.clear();
        byQuery.clear();
        return all;
    }

    private void sortArrivals() {
        for (Read<?> read; (read = arrivals.peek()) != null; arrivals.remove()) {
            waitingFor(read.query).add(read);
        }
    }

    private Deque<Read<?>> waitingFor(Query<?> query) {
        return byQuery.computeIfAbsent(query, _ -> new ArrayDeque<>());
    }
}
