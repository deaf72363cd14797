package dev.troupe.durable.commit;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.sql.TransientStoreException;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.NodeTable;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's one writer. It puts the units that have queued up during one commit into the next.
 *
 * <ol>
 *   <li>Units end in the order in which they were submitted, and one batch is in flight at a time.
 *   <li>A batch whose outcome is unknown is sent again unchanged, and its receipt makes it land once.
 *   <li>When a batch is lost, the generation rises before any unit hears of it. So no later turn that was computed on top
 *       of that batch is stored, and every entity loads again.
 *   <li>If the writer itself throws, the node drops what it holds in memory and joins again (G11).
 * </ol>
 */
public final class Committer {
    /** The pauses between attempts to reach the store. */
    static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(2), Duration.ofMillis(500));

    private static final Logger log = LoggerFactory.getLogger(Committer.class);
    static final long BATCH_BYTES = 4 << 20;
    private static final long QUEUE_BYTES = 16 << 20;
    private static final int RECEIPTS_KEPT = 16;

    /** Hears of the node's life. It is called on the writer's thread, except for the first {@link #joined}. */
    public interface Listener {
        /** The node has a new incarnation. */
        default void joined(long node) {}

        /** The node was declared dead. It owns nothing now, and is about to join again. */
        default void fenced() {}

        /** Uncommitted work was thrown away. */
        default void rolledBack() {}

        /** A batch has been committed, with these events. */
        default void appended(long commit, Journal.Appends events) {}

        /** A batch has been committed. */
        default void committed(int units, long bytes, long nanos) {}
    }

    private record Position(long node, long n) {}

    private final MailContext mailContext;
    private final Scheduler scheduler;
    private final Database database;
    private final Database writerConnection;
    private final Lease lease;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final Queue<CommitUnit> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong openBytes = new AtomicLong(); // queued or in flight
    private final AtomicLong horizon = new AtomicLong();
    private final Completion finished = new Completion();
    private final Retry retry;
    private final BatchingDelay delay;
    private final BacklogThrottle throttle;
    private final SettledCommits settled;
    private volatile @Nullable Thread thread;
    private volatile boolean sleeping;
    private volatile boolean doubted; // the lease has found the node's row gone
    private volatile boolean ending;

    // Written by the writer.
    private volatile @Nullable Position position; // of the last receipt; null while the node is fenced
    private volatile int generation;
    private volatile long lastCommit;

    private @Nullable Batch unfinished; // the writer only; set between rounds only if the last round threw
    private Position pruned = new Position(0, 0); // the pruning thread only

    /** Creates a writer that has not started. */
    public Committer(MailContext mailContext, Database database, Lease lease) {
        this.mailContext = mailContext;
        this.scheduler = mailContext.scheduler();
        this.database = database;
        writerConnection = database.reservedFor(Purpose.WRITER);
        this.lease = lease;
        retry = new Retry(scheduler, BACKOFF, log, "store commits");
        settled = new SettledCommits(database, scheduler);
        delay = new BatchingDelay(scheduler, openBytes::get);
        throttle = new BacklogThrottle(mailContext, openBytes::get);
    }

    /** Adds a listener. */
    public void listen(Listener listener) {
        listeners.add(listener);
    }

    /** Removes a listener. */
    public void unlisten(Listener listener) {
        listeners.remove(listener);
    }

    /** Joins the store, or throws if it cannot, and starts the threads. */
    public void start() {
        join();
        thread = scheduler.forkPlatform("writer", this::run);
        lease.keep(() -> {
            doubted = true;
            wake();
        });
    }

    /** Returns the number that rises when what entities hold in memory can no longer be trusted. */
    public int generation() {
        return generation;
    }

    /** Returns the number of this node's last commit. A read that starts now sees that commit and all before it. */
    public long lastCommit() {
        return lastCommit;
    }

    /** Returns the highest commit number that this node has heard of, from any node. */
    public long horizon() {
        return horizon.get();
    }

    /** Returns a commit number up to which every commit of every node is visible or has failed. It lags a little. */
    public long settled() {
        return settled.get();
    }

    /** Raises the {@link #horizon}. */
    public void heardOf(long commit) {
        if (commit > horizon.get()) {
            horizon.accumulateAndGet(commit, Math::max);
        }
    }

    /** Returns whether the node has an incarnation, as far as it knows. */
    public boolean isJoined() {
        return position != null;
    }

    /** Returns whether every submitted unit has ended. */
    public boolean isIdle() {
        return openBytes.get() == 0;
    }

    /** Returns what paces the work that nobody waits for, such as a bulk load or a backlog. */
    public BacklogThrottle throttle() {
        return throttle;
    }

    /** Blocks while too much is waiting to be stored. This is how a slow store slows its users. */
    public Wait.Outcome awaitRoom(long maxWaitNanos) {
        return maxWaitNanos == Target.NEVER_FULL || openBytes.get() < QUEUE_BYTES
                ? Wait.Outcome.OVER
                : mailContext.await("the store to catch up", maxWaitNanos, () -> openBytes.get() < QUEUE_BYTES);
    }

    /** Queues a unit. It never blocks. */
    public void submit(CommitUnit unit) {
        openBytes.addAndGet(unit.bytes());
        queue.add(unit);
        if (finished.getAsBoolean()) {
            failQueued(closed());
        } else if (sleeping) {
            wake();
        }
    }

    /** Deletes the receipts that are no longer needed. One thread at a time. */
    public void pruneReceipts() {
        Position last = position;
        long from = last != null && last.node() == pruned.node() ? pruned.n() : 0;
        if (last != null && last.n() - RECEIPTS_KEPT > from) {
            NodeTable.prune(database, last.node(), from, last.n() - RECEIPTS_KEPT);
            pruned = new Position(last.node(), last.n() - RECEIPTS_KEPT);
        }
    }

    /** Fails what is still queued, and gives up the store. It waits this long for a commit in flight. */
    public void close(long graceNanos) {
        ending = true;
        lease.end();
        wake();
        if (thread != null) {
            finished.await(mailContext, graceNanos);
        }
    }

    private void wake() {
        sleeping = false;
        Thread writer = thread;
        if (writer != null) {
            scheduler.unpark(writer);
        }
    }

    private void run() {
        RuntimeLoop.run(scheduler, "the writer", () -> !ending, this::round);
        RuntimeLoop.runOnce("closing the writer", () -> {
            recover();
            failQueued(closed());
            lease.leave();
        });
        finished.complete(mailContext);
        failQueued(closed());
    }

    private void round() {
        recover();
        Position at = position;
        if (at == null) {
            unfinished = new Batch();
            rejoin();
        } else if (doubted || !queue.isEmpty() || scheduler.spin(() -> !queue.isEmpty())) {
            doubted = false;
            delay.await();
            var batch = new Batch();
            unfinished = batch;
            fill(batch);
            store(batch, at);
        } else {
            sleeping = true;
            if (queue.isEmpty() && !ending && !doubted) {
                scheduler.park(Long.MAX_VALUE);
            }
            sleeping = false;
        }
        unfinished = null;
        throttle.unitsEnded();
    }

    /** After a round that threw, nobody knows what is stored, or which listeners have heard of it. */
    private void recover() {
        if (unfinished != null) {
            fence(
                    unfinished,
                    new StoreException("The writer failed, as the log shows, so this node starts afresh"),
                    true);
            unfinished = null;
            throttle.unitsEnded();
        }
    }

    private void fill(Batch batch) {
        for (CommitUnit unit; batch.bytes < BATCH_BYTES && (unit = queue.peek()) != null; ) {
            batch.units.add(unit); // first, so that the unit is not lost if there is no memory for this
            queue.remove();
            if (unit.generation != generation && unit.generation != CommitUnit.ANY_GENERATION) {
                fail(unit, new StoreException("Earlier work that this depends on could not be stored"), false);
                batch.units.removeLast();
            } else if (unit.addTo(batch)) {
                batch.bytes += unit.bytes();
            } else {
                end(batch.units.removeLast());
            }
        }
        batch.appends().addTo(batch.changes(), scheduler.clock().now().toEpochMilli());
    }

    private void store(Batch batch, Position at) {
        long start = scheduler.timeouts().nanoTime();
        boolean writes = !batch.changes().isEmpty();
        for (boolean mayBeStored = false; ; ) {
            try {
                OptionalLong commit = writes
                        ? write(batch, at, mayBeStored)
                        : NodeTable.standing(writerConnection, at.node(), at.n());
                retry.succeeded();
                if (commit.isPresent()) {
                    position = writes ? new Position(at.node(), at.n() + 1) : at;
                    succeed(batch, commit.getAsLong(), scheduler.timeouts().nanoTime() - start);
                } else {
                    log.error(
                            "Node {} was declared dead, or the database has lost commits. It drops what it holds in"
                                    + " memory, and joins again.",
                            at.node());
                    fence(batch, new StoreException("This node has lost its lease on the store"), mayBeStored);
                }
                return;
            } catch (StoreException e) {
                mayBeStored |= writes && e instanceof TransientStoreException;
                if (ending) {
                    rollBack(batch, e, mayBeStored);
                    return;
                } else if (!(e instanceof TransientStoreException)) {
                    log.error(
                            "A commit failed, and its {} turns and tells with it: {}",
                            batch.units.size(),
                            e.getMessage());
                    if (mayBeStored) {
                        fence(batch, e, true); // an earlier attempt may yet land, unless its node is gone
                    } else {
                        rollBack(batch, e, false);
                    }
                    retry.pauseAfter(e, () -> ending);
                    return;
                }
                retry.pauseAfter(e, () -> ending);
            }
        }
    }

    /** An existing receipt counts only if this batch was sent before. Otherwise it belongs to one that was thought lost. */
    private OptionalLong write(Batch batch, Position at, boolean sentBefore) {
        OptionalLong commit = database.commit(at.node(), at.n() + 1, batch.changes());
        return commit.isPresent() || !sentBefore ? commit : NodeTable.confirm(writerConnection, at.node(), at.n() + 1);
    }

    private void succeed(Batch batch, long commit, long nanos) {
        lastCommit = commit;
        heardOf(commit);
        delay.committed(batch.units.size(), nanos);
        throttle.committed(batch.bytes, nanos, delay.roundTripNanos());
        for (CommitUnit unit : batch.units) {
            unit.committed(commit);
            end(unit);
        }
        for (Listener listener : listeners) {
            listener.appended(commit, batch.appends());
            listener.committed(batch.units.size(), batch.bytes, nanos);
        }
    }

    private void fence(Batch batch, StoreException cause, boolean mayBeStored) {
        position = null;
        listeners.forEach(Listener::fenced);
        rollBack(batch, cause, mayBeStored);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void rollBack(Batch batch, StoreException cause, boolean mayBeStored) {
        generation++;
        batch.units.stream().filter(unit -> !unit.getAsBoolean()).forEach(unit -> fail(unit, cause, mayBeStored));
        listeners.forEach(Listener::rolledBack);
    }

    private void rejoin() {
        try {
            join();
            retry.succeeded();
            listeners.forEach(Listener::rolledBack);
        } catch (StoreException e) {
            if (!(e instanceof TransientStoreException)) {
                failQueued(e);
            }
            retry.pauseAfter(e, () -> ending);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void join() {
        lease.join();
        long node = lease.node();
        lastCommit = NodeTable.receipt(writerConnection, node, 0).orElse(lastCommit);
        heardOf(lastCommit);
        generation++; // another node may have written since an entity was loaded
        position = new Position(node, 0);
        listeners.forEach(listener -> listener.joined(node));
    }

    private void failQueued(StoreException cause) {
        for (CommitUnit unit; (unit = queue.poll()) != null; ) {
            fail(unit, cause, false);
        }
        throttle.unitsEnded();
    }

    private void fail(CommitUnit unit, StoreException cause, boolean mayBeStored) {
        try {
            unit.failed(cause, mayBeStored);
        } finally {
            end(unit);
        }
    }

    private void end(CommitUnit unit) {
        unit.complete(mailContext);
        openBytes.addAndGet(-unit.bytes());
    }

    private static StoreException closed() {
        return new StoreException("The store is closed");
    }
}
