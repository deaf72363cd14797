package dev.troupe.durable.commit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.TransientStoreException;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.NodeTable;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's one writer. It puts whatever has queued up during the last commit into the next. */
public final class Committer {
    // I1: units end in the order in which they were submitted, and one batch is in flight at a time.
    // I2: a batch whose outcome is unknown is sent again unchanged, and its receipt makes it land once.
    // I3: when a batch is lost, the generation rises before any unit hears of it. So no later turn that was computed on
    //     top of it is stored, and every entity loads again.
    private static final Logger log = LoggerFactory.getLogger(Committer.class);
    private static final long BATCH_BYTES = 4 << 20;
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
    private final Lease lease;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final Queue<CommitUnit> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong openBytes = new AtomicLong(); // queued or in flight
    private final AtomicLong horizon = new AtomicLong();
    private final Completion finished = new Completion();
    private final Retries retries;
    private volatile @Nullable Thread thread;
    private volatile boolean sleeping;
    private volatile boolean doubted; // the lease has found the node's row gone
    private volatile boolean ending;

    // Written by the writer.
    private volatile @Nullable Position position; // of the last receipt; null while the node is fenced
    private volatile int generation;
    private volatile long lastCommit;

    private Position pruned = new Position(0, 0); // the pruning thread only

    /** Creates a writer that has not started. */
    public Committer(MailContext mailContext, Database database, Lease lease) {
        this.mailContext = mailContext;
        this.scheduler = mailContext.scheduler();
        this.database = database;
        this.lease = lease;
        retries = new Retries(scheduler, "Writes", () -> ending);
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

    /** Blocks while too much is waiting to be stored. This is how a slow store slows its users. */
    public Wait.Outcome awaitRoom(long maxWaitNanos) {
        return maxWaitNanos == Target.NEVER_FULL || openBytes.get() < QUEUE_BYTES
                ? Wait.Outcome.OVER
                : Completion.poll(
                        mailContext, "the store to catch up", maxWaitNanos, () -> openBytes.get() < QUEUE_BYTES);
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
        while (!ending) {
            Position at = position;
            if (at == null) {
                rejoin();
            } else if (doubted || !queue.isEmpty() || scheduler.spin(() -> !queue.isEmpty())) {
                doubted = false;
                commitNext(at);
            } else {
                sleeping = true;
                if (queue.isEmpty() && !ending && !doubted) {
                    scheduler.park(Long.MAX_VALUE);
                }
                sleeping = false;
            }
        }
        failQueued(closed());
        lease.leave();
        finished.complete(mailContext);
        failQueued(closed());
    }

    private void commitNext(Position at) {
        var batch = new Batch();
        try {
            for (CommitUnit unit; batch.bytes < BATCH_BYTES && (unit = queue.poll()) != null; ) {
                take(unit, batch);
            }
            batch.appends().addTo(batch.changes(), scheduler.clock().now().toEpochMilli());
            store(batch, at);
        } catch (RuntimeException
                | Error e) { // such as running out of memory; the node must not go on without a writer
            log.error("The writer failed, so this node starts afresh", e);
            fence(batch, new StoreException("The writer failed: " + e, e), true);
        }
    }

    private void take(CommitUnit unit, Batch batch) {
        if (unit.generation != generation && unit.generation != CommitUnit.ANY_GENERATION) {
            fail(unit, new StoreException("Earlier work that this depends on could not be stored"), false);
            return;
        }
        batch.units.add(unit);
        if (unit.addTo(batch)) {
            batch.bytes += unit.bytes();
        } else {
            end(batch.units.removeLast());
        }
    }

    private void store(Batch batch, Position at) {
        long start = scheduler.timeouts().nanoTime();
        boolean writes = !batch.changes().isEmpty();
        for (boolean mayBeStored = false; ; ) {
            try {
                OptionalLong commit =
                        writes ? write(batch, at, mayBeStored) : NodeTable.standing(database, at.node(), at.n());
                retries.succeeded();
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
                    retries.pauseAfter(e);
                    return;
                }
                retries.pauseAfter(e);
            }
        }
    }

    /** A receipt vouches only for a batch that was sent before. Any other finds that of one which was thought lost. */
    private OptionalLong write(Batch batch, Position at, boolean sentBefore) {
        OptionalLong commit = database.commit(at.node(), at.n() + 1, batch.changes());
        return commit.isPresent() || !sentBefore ? commit : NodeTable.receipt(database, at.node(), at.n() + 1);
    }

    private void succeed(Batch batch, long commit, long nanos) {
        lastCommit = commit;
        heardOf(commit);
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
            retries.succeeded();
            listeners.forEach(Listener::rolledBack);
        } catch (StoreException e) {
            if (!(e instanceof TransientStoreException)) {
                failQueued(e);
            }
            retries.pauseAfter(e);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private void join() {
        lease.join();
        long node = lease.node();
        lastCommit = NodeTable.receipt(database, node, 0).orElse(lastCommit);
        heardOf(lastCommit);
        generation++; // another node may have written since an entity was loaded
        position = new Position(node, 0);
        listeners.forEach(listener -> listener.joined(node));
    }

    private void failQueued(StoreException cause) {
        for (CommitUnit unit; (unit = queue.poll()) != null; ) {
            fail(unit, cause, false);
        }
    }

    private void fail(CommitUnit unit, StoreException cause, boolean mayBeStored) {
        unit.failed(cause, mayBeStored);
        end(unit);
    }

    private void end(CommitUnit unit) {
        unit.complete(mailContext);
        openBytes.addAndGet(-unit.bytes());
    }

    private static StoreException closed() {
        return new StoreException("The store is closed");
    }
}
