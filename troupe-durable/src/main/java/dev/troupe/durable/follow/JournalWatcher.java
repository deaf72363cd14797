package dev.troupe.durable.follow;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets threads wait until an entity's journal changes, on any node and without waking the entity. This node's commits
 * signal their waiters at once. In a cluster, one thread also polls the store for all waiters, with one query of bounded
 * size every 10 ms. A waiter that has long been idle is looked at less often. Any thread may call it.
 *
 * <p>I1: a waiter is registered before it reads the journal, so no commit falls between its read and its wait.
 *
 * <p>I2: a signal is only a hint, and the waiter reads the journal again itself. So a poll may be out of date.
 */
public final class JournalWatcher implements Committer.Listener {
    /**
     * How far an entity's journal reaches.
     *
     * @param entity its number, which is 0 if it has no events, and changes if it is deleted and starts again
     */
    public record Tail(long entity, long lastSeq) {}

    private static final Logger log = LoggerFactory.getLogger(JournalWatcher.class);
    private static final long TICK_NANOS = 10_000_000;
    private static final long LONGEST_INTERVAL_NANOS = 250_000_000;
    private static final int WAIT_PER_INTERVAL = 512; // so the interval starts to grow after five seconds
    private static final int KEYS_PER_TICK = 128;

    private static final Query<Tail> TAIL =
            new Query<>("type text, entity text", """
            SELECT e.number, (SELECT max(last_seq) FROM troupe_journal j WHERE j.entity = e.number)
            FROM (SELECT 1) one LEFT JOIN troupe_entity e ON e.type = :type AND e.entity = :entity""", row -> new Tail(row.number(), row.number()));

    private static final class Waiter {
        final Address address;
        final Thread thread = Thread.currentThread();
        final long sinceNanos;
        volatile @Nullable Tail seen; // null until it has read the journal
        volatile boolean signalled;
        long lookedAtNanos; // the polling thread only, once the waiter is registered

        Waiter(Address address, long nowNanos) {
            this.address = address;
            sinceNanos = nowNanos;
            lookedAtNanos = nowNanos;
        }

        /** Returns how many of its intervals have passed since the last look. */
        double overdue(long nowNanos) {
            long interval = Math.clamp((nowNanos - sinceNanos) / WAIT_PER_INTERVAL, TICK_NANOS, LONGEST_INTERVAL_NANOS);
            return (double) (nowNanos - lookedAtNanos + TICK_NANOS) / interval;
        }
    }

    private final MailContext mailContext;
    private final Scheduler scheduler;
    private final Database database;
    private final Reads reads;
    private final boolean otherWriters;

    // Guarded by this.
    private final Map<String, Map<String, List<Waiter>>> byEntity = new HashMap<>(); // by type and id
    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private @Nullable Thread poller;
    private volatile boolean closed;

    /**
     * Creates a watcher, which must be added to the committer's listeners. It starts its thread when it first needs it.
     *
     * @param reads for the waiting threads
     * @param otherWriters whether other nodes commit to the store too
     */
    public JournalWatcher(MailContext mailContext, Database database, Reads reads, boolean otherWriters) {
        this.mailContext = mailContext;
        this.scheduler = mailContext.scheduler();
        this.database = database;
        this.reads = reads;
        this.otherWriters = otherWriters;
    }

    /** Reads how far a journal reaches now. */
    public Tail tail(Address entity) {
        return reads.read(TAIL, entity.type(), entity.id()).getFirst();
    }

    /**
     * Blocks until a journal's tail meets a condition, or until the timeout. It reads the tail at least once.
     *
     * @return the last tail that it read, which at the timeout does not meet the condition
     * @throws StoreException at an interrupt, or if the store is closed or out of reach
     */
    public Tail await(Address entity, Predicate<Tail> condition, long timeoutNanos) {
        var waiter = new Waiter(entity, now());
        add(waiter);
        try {
            while (true) {
                waiter.signalled = false;
                if (closed) {
                    throw new StoreException("The store is closed");
                }
                Tail tail = tail(entity);
                long left = timeoutNanos - (now() - waiter.sinceNanos);
                if (condition.test(tail) || left <= 0) {
                    return tail;
                }
                waiter.seen = tail;
                if (mailContext.await(
                                "the events of " + entity.path(),
                                timeoutNanos == Long.MAX_VALUE ? timeoutNanos : left,
                                () -> waiter.signalled)
                        == Wait.Outcome.INTERRUPTED) {
                    throw new StoreException("Interrupted while waiting for the events of " + entity.path());
                }
            }
        } finally {
            remove(waiter);
        }
    }

    /** Notes that this node has committed the deletion of an entity. */
    public synchronized void deleted(Address entity) {
        signal(byEntity.getOrDefault(entity.type(), Map.of()).get(entity.id()));
    }

    @Override
    public synchronized void appended(long commit, Journal.Appends events) {
        byEntity.forEach((type, byId) -> events.of(type).forEach(row -> signal(byId.get(row.id()))));
    }

    /** A commit whose outcome was unknown may have landed, so every waiter reads again. */
    @Override
    public synchronized void joined(long node) {
        waiters.forEach(this::signal);
    }

    /** Ends the thread, and fails every wait. */
    public synchronized void close() {
        closed = true;
        waiters.forEach(this::signal);
        if (poller != null) {
            scheduler.unpark(poller);
        }
    }

    private synchronized void add(Waiter waiter) {
        byEntity.computeIfAbsent(waiter.address.type(), _ -> new HashMap<>())
                .computeIfAbsent(waiter.address.id(), _ -> new ArrayList<>(1))
                .add(waiter);
        waiters.add(waiter);
        if (otherWriters && !closed && poller == null) {
            poller = scheduler.forkPlatform(
                    "followers", () -> RuntimeLoop.run(scheduler, "the followers' poll", () -> !closed, this::tick));
        } else if (poller != null && waiters.size() == 1) {
            scheduler.unpark(poller);
        }
    }

    private synchronized void remove(Waiter waiter) {
        waiters.remove(waiter);
        byEntity.computeIfPresent(waiter.address.type(), (_, byId) -> {
            byId.computeIfPresent(
                    waiter.address.id(), (_, same) -> same.remove(waiter) && same.isEmpty() ? null : same);
            return byId.isEmpty() ? null : byId;
        });
    }

    private void signal(@Nullable List<Waiter> some) {
        if (some != null) {
            some.forEach(this::signal);
        }
    }

    private void signal(Waiter waiter) {
        if (!waiter.signalled) {
            waiter.signalled = true;
            mailContext.unpark(waiter.thread);
        }
    }

    private synchronized List<Waiter> allWaiters() {
        return List.copyOf(waiters);
    }

    private void tick() {
        long start = now();
        while (now() - start < TICK_NANOS && !closed) {
            scheduler.poll(TICK_NANOS - (now() - start), Long.MAX_VALUE);
        }
        List<Waiter> all = allWaiters();
        if (all.isEmpty() && !closed) {
            scheduler.park(Long.MAX_VALUE);
            return;
        }
        long now = now();
        List<Waiter> due = all.stream()
                .filter(waiter -> waiter.seen != null && !waiter.signalled && waiter.overdue(now) >= 1)
                .sorted(Comparator.comparingDouble(waiter -> -waiter.overdue(now)))
                .toList();
        look(
                due.stream()
                        .map(waiter -> waiter.address)
                        .distinct()
                        .limit(KEYS_PER_TICK)
                        .toList(),
                due,
                now);
    }

    private void look(List<Address> entities, List<Waiter> due, long now) {
        if (entities.isEmpty() || closed) {
            return;
        }
        Map<Address, Tail> tails = new HashMap<>();
        try {
            var rows = database.read(
                            TAIL,
                            entities.stream()
                                    .map(at -> new Object[] {at.type(), at.id()})
                                    .toList())
                    .iterator();
            entities.forEach(entity -> tails.put(entity, rows.next().getFirst()));
        } catch (StoreException e) {
            log.debug("Could not look at the store for followers", e);
            scheduler.park(LONGEST_INTERVAL_NANOS);
        }
        for (Waiter waiter : due) {
            Tail tail = tails.get(waiter.address);
            if (tail != null) {
                waiter.lookedAtNanos = now;
                if (!tail.equals(waiter.seen)) {
                    signal(waiter);
                }
            }
        }
    }

    private long now() {
        return scheduler.timeouts().nanoTime();
    }
}
