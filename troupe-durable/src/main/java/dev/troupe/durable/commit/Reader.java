package dev.troupe.durable.commit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.TransientStoreException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads for threads that must not touch a socket themselves. Like reads that queue up share one round trip, and an outage
 * delays them.
 */
public final class Reader implements Reads {
    private static final int BATCH = 256;

    private final MailContext mailContext;
    private final Database database;
    private final Queue<Read<?>> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger backlog = new AtomicInteger();
    private final Retries retries;
    private final Thread thread;
    private volatile boolean sleeping;
    private volatile boolean ending;

    /** A read that has begun. */
    public final class Read<R> extends Completion {
        private final Query<R> query;
        private final Object[] key;
        private @Nullable List<R> rows;
        private @Nullable Throwable failure;
        private volatile boolean abandoned;

        private Read(Query<R> query, Object[] key) {
            this.query = query;
            this.key = key;
        }

        /** Blocks for the rows. Throws {@link StoreException} if the store refuses, or at an interrupt or the timeout. */
        public List<R> rows(long timeoutNanos) {
            Wait.Outcome outcome = await(mailContext, timeoutNanos);
            if (outcome != Wait.Outcome.OVER) {
                abandoned = true;
                throw new StoreException(
                        outcome == Wait.Outcome.INTERRUPTED
                                ? "Interrupted while waiting for the store"
                                : "The store did not answer within " + timeoutNanos / 1_000_000 + " ms");
            } else if (failure != null) {
                throw new StoreException("Could not read the store: " + failure.getMessage(), failure);
            }
            return Objects.requireNonNull(rows);
        }

        private void end(@Nullable List<R> found, @Nullable Throwable cause) {
            rows = found;
            failure = cause;
            backlog.decrementAndGet();
            complete(mailContext);
        }
    }

    /** Starts the thread. */
    public Reader(MailContext mailContext, Database database) {
        this.mailContext = mailContext;
        this.database = database;
        retries = new Retries(mailContext.scheduler(), "Reads", () -> ending);
        thread = mailContext.scheduler().forkPlatform("reader", this::run);
    }

    /** Begins a read. It never blocks. */
    public <R> Read<R> begin(Query<R> query, Object... key) {
        var read = new Read<>(query, key);
        backlog.incrementAndGet();
        queue.add(read);
        if (ending) {
            failQueued();
        } else if (sleeping) {
            sleeping = false;
            mailContext.scheduler().unpark(thread);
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
        mailContext.scheduler().unpark(thread);
        failQueued();
    }

    private void run() {
        while (!ending) {
            Map<Query<?>, List<Read<?>>> alike = new LinkedHashMap<>();
            Read<?> read;
            for (int taken = 0; taken < BATCH && (read = queue.poll()) != null; taken++) {
                alike.computeIfAbsent(read.query, _ -> new ArrayList<>()).add(read);
            }
            alike.forEach(this::serve);
            sleeping = true;
            if (queue.isEmpty() && !ending) {
                mailContext.scheduler().park(Long.MAX_VALUE);
            }
            sleeping = false;
        }
    }

    @SuppressWarnings("unchecked") // all of the reads are of this query
    private <R> void serve(Query<R> query, List<Read<?>> reads) {
        while (true) {
            try {
                List<List<R>> found = database.read(
                        query, reads.stream().map(read -> read.key).toList());
                retries.succeeded();
                for (int i = 0; i < reads.size(); i++) {
                    ((Read<R>) reads.get(i)).end(found.get(i), null);
                }
                return;
            } catch (RuntimeException | Error e) {
                if (!(e instanceof TransientStoreException outage)
                        || ending
                        || reads.stream().allMatch(read -> read.abandoned)) {
                    reads.forEach(read -> read.end(null, e));
                    return;
                }
                retries.pauseAfter(outage);
            }
        }
    }

    private void failQueued() {
        for (Read<?> read; (read = queue.poll()) != null; ) {
            read.end(null, new StoreException("The store is closed"));
        }
    }
}
