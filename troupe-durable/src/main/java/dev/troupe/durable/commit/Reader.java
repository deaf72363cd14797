package dev.troupe.durable.commit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.ReadQueue.Group;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.TransientStoreException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the store for threads that must not touch a socket themselves, such as those of actors.
 *
 * <p>Reads of one query that queue up share a round trip. An outage delays them. A read that is refused, or that runs out
 * of time again and again, fails alone. One thread normally does all the work. Each of the others steps in when the thread
 * before it has been busy with one round trip for too long.
 */
public final class Reader implements Reads {
    private static final Logger log = LoggerFactory.getLogger(Reader.class);
    private static final int THREADS = 3;
    private static final long SLOW_NANOS = 20_000_000; // several round trips to a database in another zone
    private static final long BATCH_BYTES = 2 << 20;
    private static final int MOST_TIMEOUTS = 3;

    private final MailContext mailContext;
    private final Scheduler scheduler;
    private final Database database;
    private final ReadQueue queue = new ReadQueue(THREADS);
    private final AtomicInteger backlog = new AtomicInteger();
    private final ReadThread first;
    private volatile boolean ending;

    /** A read that has begun. */
    public final class Read<R> extends Completion {
        final Query<R> query;

        private final Object[] key;
        private final AtomicBoolean ended = new AtomicBoolean();
        private int timeouts; // the thread that runs it only

        // Published by the completion.
        private @Nullable List<R> rows;
        private @Nullable Throwable failure;

        private Read(Query<R> query, Object[] key) {
            this.query = query;
            this.key = key;
        }

        /** Blocks for the rows. Throws {@link StoreException} if the store refuses, or at an interrupt or the timeout. */
        public List<R> rows(long timeoutNanos) {
            Wait.Outcome outcome = await(mailContext, timeoutNanos);
            if (outcome != Wait.Outcome.OVER) {
                cancel();
                throw new StoreException(
                        outcome == Wait.Outcome.INTERRUPTED
                                ? "Interrupted while waiting for the store"
                                : "The store did not answer within " + timeoutNanos / 1_000_000 + " ms");
            } else if (rows == null) {
                String reason = failure == null ? "the read was cancelled" : failure.getMessage();
                throw new StoreException("Could not read the store: " + reason, failure);
            }
            return rows;
        }

        /** Drops the read, unless it has ended. Call it when nobody waits for the rows any more. Any thread may. */
        public void cancel() {
            end(null, null);
        }

        private void end(@Nullable List<R> found, @Nullable Throwable cause) {
            if (ended.compareAndSet(false, true)) {
                rows = found;
                failure = cause;
                backlog.decrementAndGet();
                complete(mailContext);
            }
        }
    }

    /** Creates a reader. Its threads start when they are first needed. */
    public Reader(MailContext mailContext, Database database) {
        this.mailContext = mailContext;
        this.scheduler = mailContext.scheduler();
        this.database = database.reservedFor(Purpose.LOADS);
        first = new ReadThread(1, null);
    }

    /** Begins a read. It never blocks. */
    public <R> Read<R> begin(Query<R> query, Object... key) {
        var read = new Read<>(query, key);
        backlog.incrementAndGet();
        queue.add(read);
        if (ending) {
            failQueued();
        } else {
            first.wake();
        }
        return read;
    }

    @Override
    public <R> List<R> read(Query<R> query, Object... key) {
        return begin(query, key).rows(Target.FOREVER);
    }

    /** Returns a view for the application's own calls, which give up after the ask timeout. */
    public Reads impatient() {
        return new Reads() {
            @Override
            public <R> List<R> read(Query<R> query, Object... key) {
                return begin(query, key).rows(Target.nanos(mailContext.limits().ask(), "timeout"));
            }
        };
    }

    /** Returns how many reads are open. */
    public int backlog() {
        return backlog.get();
    }

    /** Fails the open reads, and all later ones. */
    public void close() {
        ending = true;
        for (ReadThread each = first; each != null; each = each.backup) {
            each.unpark();
        }
        failQueued();
    }

    private void failQueued() {
        queue.drain().forEach(read -> read.end(null, new StoreException("The store is closed")));
    }

    private final class ReadThread {
        private final String name;
        private final @Nullable ReadThread watched;
        private final @Nullable ReadThread backup;
        private final Retry retry = new Retry(scheduler, Committer.BACKOFF, log, "read the store");
        private final AtomicBoolean asleep = new AtomicBoolean(true); // whoever clears it unparks or starts the thread
        private volatile @Nullable Thread thread;
        private volatile long busySinceNanos;
        private volatile boolean busy;
        private @Nullable Group current; // kept, so that an error such as a full heap loses no read

        ReadThread(int number, @Nullable ReadThread watched) {
            name = number == 1 ? "reader" : "reader-" + number;
            this.watched = watched;
            backup = number < THREADS ? new ReadThread(number + 1, this) : null;
        }

        void wake() {
            if (asleep.get() && asleep.compareAndSet(true, false) && !unpark()) {
                start();
            }
        }

        private void start() {
            try {
                scheduler.forkPlatform(name, () -> {
                    thread = Thread.currentThread();
                    RuntimeLoop.run(scheduler, "the " + name, () -> !ending || current != null, this::round);
                    RuntimeLoop.runOnce("closing the " + name, Reader.this::failQueued);
                });
            } catch (Error noThread) {
                asleep.set(true);
                throw noThread;
            }
        }

        boolean unpark() {
            Thread started = thread;
            if (started != null) {
                scheduler.unpark(started);
            }
            return started != null;
        }

        private void round() {
            if (current != null) {
                giveBack(true);
            }
            if (watched == null || watched.isSlow()) {
                current = queue.take();
            }
            if (current == null) {
                rest();
                return;
            }
            asleep.set(false);
            busySinceNanos = scheduler.timeouts().nanoTime();
            busy = true;
            if (backup != null) {
                backup.wake();
            }
            serve(current.query(), current);
        }

        private boolean isSlow() {
            return busy && scheduler.timeouts().nanoTime() - busySinceNanos >= SLOW_NANOS;
        }

        /** A backup looks at regular times while the thread before it has work, so that a read need not wake it. */
        private void rest() {
            if (watched != null && watched.wasBusyLately()) {
                scheduler.park(SLOW_NANOS / 2);
            } else if (asleep.getAndSet(true) && !ending) { // after setting it, the thread looks for work once more
                scheduler.park(Long.MAX_VALUE);
            }
        }

        private boolean wasBusyLately() {
            return busy || scheduler.timeouts().nanoTime() - busySinceNanos < SLOW_NANOS;
        }

        @SuppressWarnings("unchecked") // all of the reads are of this query
        private <R> void serve(Query<R> query, Group group) {
            List<Read<?>> reads = group.reads();
            try {
                List<List<R>> found = database.readSome(
                        query, reads.stream().map(read -> read.key).toList(), BATCH_BYTES);
                for (int i = 0; i < found.size(); i++) {
                    ((Read<R>) reads.get(i)).end(found.get(i), null);
                }
                giveBack(false);
                retry.succeeded();
            } catch (RuntimeException | Error e) {
                failed(group, e);
            }
        }

        private void failed(Group group, Throwable failure) {
            Read<?> only = group.reads().size() == 1 ? group.reads().getFirst() : null;
            if (failure instanceof TransientStoreException outage && !outage.isTooSlow()) {
                giveBack(group.suspect());
                queue.dropCancelled();
                retry.pauseAfter(outage, () -> ending);
                return;
            } else if (only != null
                    && (!(failure instanceof TransientStoreException) || ++only.timeouts == MOST_TIMEOUTS)) {
                only.end(null, failure);
            }
            giveBack(true);
        }

        private void giveBack(boolean suspect) {
            queue.giveBack(Objects.requireNonNull(current), suspect);
            current = null;
            busy = false;
            if (watched != null) {
                first.wake(); // it may have gone to sleep while these reads were not in the queue
            }
        }
    }
}
