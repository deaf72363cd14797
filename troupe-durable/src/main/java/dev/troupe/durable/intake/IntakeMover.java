package dev.troupe.durable.intake;

import static java.util.stream.Collectors.toSet;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.intake.UnmovedSends.Sends;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.TransactionProbe;
import dev.troupe.durable.store.IntakeTable;
import dev.troupe.durable.store.IntakeTable.Sent;
import dev.troupe.durable.turn.NodeContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that moves committed rows of the intake table into mail. It starts when it is first needed.
 *
 * <ol>
 *   <li>Nobody reports an application's commit, so the mover polls while one of this process's transactions is open. It
 *       polls less often as the last send gets older.
 *   <li>After a round that found several transactions, it lets the next ones gather for up to 10 ms. Every later stage then
 *       works on larger batches. A lone sender, and a caller who waits for the move, are not held up.
 *   <li>It moves a sender's rows in the order of their ids, and stops at a row that belongs to another live node.
 *   <li>Ids are not in commit order. So it pages by id only over transactions that had ended before the first page. For
 *       a departed sender it does not know which have, and reads each page from the start.
 *   <li>A round moves the small transactions that have ended, and one page of the large ones. A transaction that shares a
 *       receiver with a large one waits behind it.
 * </ol>
 */
final class IntakeMover {
    private static final Logger log = LoggerFactory.getLogger(IntakeMover.class);
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(2), Duration.ofMillis(500));
    private static final Address NOBODY = new Address("", "");
    private static final long SMALL_SENDS = 512;
    private static final long PAGE_BYTES = 1 << 20;
    private static final long SHORTEST_POLL_NANOS = 500_000;
    private static final long LONGEST_POLL_NANOS = 100_000_000;
    private static final long GATHER_NANOS_PER_TRANSACTION = 1_000_000;
    private static final long LONGEST_GATHER_NANOS = 10_000_000;

    /** The first node id of this process. */
    final long sender;

    private final NodeContext node;
    private final Scheduler scheduler;
    private final Database database;
    private final TransactionProbe probe;
    private final UnmovedSends unmoved;
    private final Function<String, @Nullable Codec<Object>> codecs;
    private final Retry retry;
    private final Set<Long> departed = ConcurrentHashMap.newKeySet();
    private final Map<Completion, Optional<Address>> waiters = new ConcurrentHashMap<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable Thread thread;
    private volatile boolean ending;
    private volatile boolean gathering; // the mover will look again by itself, so a send need not wake it

    // The mover's thread only.
    private final List<Sends> ended = new ArrayList<>(); // and not yet in a group
    private final Deque<Group> large = new ArrayDeque<>();
    private @Nullable Group small;
    private long lastSendId;
    private long lastSendNanos;

    IntakeMover(
            NodeContext node,
            Database database,
            TransactionProbe probe,
            UnmovedSends unmoved,
            Function<String, @Nullable Codec<Object>> codecs) {
        this.node = node;
        this.database = database;
        this.probe = probe;
        this.unmoved = unmoved;
        this.codecs = codecs;
        sender = node.lease().node();
        scheduler = node.mailContext().scheduler();
        retry = new Retry(scheduler, BACKOFF, log, "deliver what was sent in transactions");
    }

    /** Notes that a transaction has sent something, or has ended. It never blocks. */
    void look() {
        if (!gathering) {
            wake();
        }
    }

    private void wake() {
        Thread mover = thread;
        if (mover != null) {
            scheduler.unpark(mover);
        } else if (started.compareAndSet(false, true)) {
            scheduler.forkPlatform("intake", () -> {
                thread = Thread.currentThread();
                RuntimeLoop.run(scheduler, "the intake mover", () -> !ending, this::round);
            });
        }
    }

    /** Has the rows of these senders moved too, where their node is dead. */
    void adopt(List<Long> senders) {
        if (departed.addAll(senders.stream().filter(other -> other != sender).toList())) {
            wake();
        }
    }

    /**
     * Blocks until what has been committed so far is in mail, and returns whether that happened in time.
     *
     * @param receiver null for every entity, and also for what departed senders have left
     */
    boolean awaitMoved(@Nullable Address receiver, long timeoutNanos) {
        var pass = new Completion();
        waiters.put(pass, Optional.ofNullable(receiver));
        wake();
        try {
            return !ending && pass.await(node.mailContext(), timeoutNanos) == Wait.Outcome.OVER && !ending;
        } finally {
            waiters.remove(pass);
        }
    }

    /** Blocks for one round, which on SQLite shows that all transactions so far have ended. Returns false on a timeout. */
    boolean awaitEnded(long timeoutNanos) {
        return awaitMoved(NOBODY, timeoutNanos);
    }

    /** Ends the thread. What is left in the table is moved by another node, or after the next open. */
    void close() {
        ending = true;
        waiters.keySet().forEach(waiter -> waiter.complete(node.mailContext()));
        if (started.getAndSet(true)) {
            wake();
        }
    }

    private void round() {
        var served = Map.copyOf(waiters);
        if (unmoved.lastId() != lastSendId) {
            lastSendId = unmoved.lastId();
            lastSendNanos = scheduler.timeouts().nanoTime();
        }
        int found;
        try {
            moveSmall(); // in case the last round failed
            if (unmoved.anyOpen()) {
                probe.findEnded(hasEnded -> unmoved.takeEnded(hasEnded, ended));
            }
            found = ended.size();
            groupEnded();
            moveSmall();
            if (!large.isEmpty() && large.getFirst().movePage()) {
                large.removeFirst();
            }
            departed.removeIf(other -> !moveDepartedPage(other));
            retry.succeeded();
        } catch (StoreException e) {
            retry.pauseAfter(e, () -> ending);
            return;
        }
        served.forEach((waiter, receiver) -> {
            if (receiver.isEmpty()
                    ? large.isEmpty() && departed.isEmpty()
                    : largeSends().noneMatch(sends -> sends.includes(receiver.get()))) {
                waiters.remove(waiter);
                waiter.complete(node.mailContext());
            }
        });
        if (waiters.isEmpty() && departed.isEmpty() && large.isEmpty() && !ending) {
            rest(found);
        }
    }

    private void rest(int transactionsFound) {
        boolean wasGathering = gathering;
        gathering = transactionsFound > 1;
        if (gathering) {
            scheduler.park(Math.min((transactionsFound - 1) * GATHER_NANOS_PER_TRANSACTION, LONGEST_GATHER_NANOS));
        } else if (!wasGathering) {
            // A send during a gathering did not wake the mover, so after one it looks again at once.
            long quietNanos = scheduler.timeouts().nanoTime() - lastSendNanos;
            scheduler.park(
                    unmoved.anyOpen()
                            ? Math.clamp(quietNanos / 8, SHORTEST_POLL_NANOS, LONGEST_POLL_NANOS)
                            : Long.MAX_VALUE);
        }
    }

    private Stream<Sends> largeSends() {
        return large.stream().flatMap(group -> group.members.stream());
    }

    private void groupEnded() {
        var rest = new ArrayList<>(ended);
        var slow = new ArrayList<Sends>();
        for (int before = -1; before < slow.size(); ) {
            before = slow.size();
            rest.removeIf(sends -> (sends.count > SMALL_SENDS
                            || Stream.concat(largeSends(), slow.stream()).anyMatch(sends::overlaps))
                    && slow.add(sends));
        }
        if (!slow.isEmpty()) {
            large.add(new Group(slow));
        }
        small = rest.isEmpty() ? null : new Group(rest);
        ended.clear();
    }

    private void moveSmall() {
        while (small != null) {
            small = small.movePage() ? null : small;
        }
    }

    /** Returns whether the sender may have more rows for this node. */
    private boolean moveDepartedPage(long other) {
        int generation = node.committer().generation();
        List<Sent> page = Reads.direct(database).read(IntakeTable.PAGE, other, 0L, Long.MAX_VALUE, PAGE_BYTES);
        return !page.isEmpty() && move(other, page, generation) != Progress.NONE;
    }

    /** Transactions of this process that have ended, and whose rows move together, in the order of their ids. */
    private final class Group {
        final List<Sends> members;

        private final Set<Long> transactions;
        private final long last;
        private long after;

        Group(List<Sends> members) {
            this.members = members;
            transactions = members.stream().map(sends -> sends.transaction).collect(toSet());
            after = members.stream().mapToLong(sends -> sends.firstId - 1).min().orElseThrow();
            last = members.stream().mapToLong(sends -> sends.lastId).max().orElseThrow();
        }

        /** Returns whether that was the last page. */
        boolean movePage() {
            int generation = node.committer().generation();
            List<Sent> page = Reads.direct(database).read(IntakeTable.PAGE, sender, after, last, PAGE_BYTES);
            List<Sent> rows = page.stream()
                    .filter(row -> transactions.contains(row.transaction()))
                    .toList();
            switch (move(sender, rows, generation)) {
                case ALL -> after = page.isEmpty() ? last : page.getLast().id();
                case SOME -> {}
                case NONE -> throw new StoreException("Another node is still moving earlier messages of this one");
            }
            if (after == last) {
                members.forEach(unmoved::done);
            }
            return after == last;
        }
    }

    private enum Progress {
        ALL,
        SOME,
        NONE
    }

    /**
     * Moves the first rows, as far as they belong to this node. If the very first does not, it tries to adopt that one.
     *
     * @param generation from before the rows were read, so that nothing is stored if the node has joined again since
     */
    private Progress move(long from, List<Sent> rows, int generation) {
        long self = node.lease().node();
        List<Sent> own = rows.stream().takeWhile(row -> row.node() == self).toList();
        if (!own.isEmpty()) {
            var move = new IntakeMove(node, generation);
            // Another sender's earlier mail may still be in the store, so its receivers must read theirs in order.
            own.forEach(row ->
                    move.add(from, row, from == sender ? codecs.apply(row.to().type()) : null));
            move.store();
        } else if (!rows.isEmpty()
                && !IntakeTable.adopt(database, from, rows.getFirst().node(), self)) {
            return Progress.NONE;
        }
        return own.size() == rows.size() ? Progress.ALL : Progress.SOME;
    }
}
