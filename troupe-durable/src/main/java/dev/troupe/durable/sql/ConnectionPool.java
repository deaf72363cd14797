package dev.troupe.durable.sql;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.troupe.durable.StoreException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's connections to PostgreSQL, in a fixed number of slots for each {@link Purpose}.
 *
 * <ol>
 *   <li>Only the thread that has claimed a slot touches its fields.
 *   <li>The first slot of every purpose but {@code OTHER} keeps its connection, even a borrowed one. So an application that
 *       exhausts its pool cannot stall the writer, the lease or the loading of entities.
 *   <li>A backend may go on waiting after its connection has been given up. The slot then runs nothing more until that
 *       backend is gone, so a slot never has more than two backends.
 * </ol>
 */
final class ConnectionPool {
    /** How long the server may be silent before a connection counts as broken. */
    static final int SILENCE_MILLIS = 10_000;

    private static final Logger log = LoggerFactory.getLogger(ConnectionPool.class);
    private static final long IDLE_NANOS = SECONDS.toNanos(60);
    private static final long KEPT_WAIT_MILLIS = 1000; // a read that has taken longer is slow, and others go round it

    // An idle connection is tested before use, which costs a round trip. Only callers of OTHER may be unable to retry.
    private static final long OTHER_TRUSTED_NANOS = MILLISECONDS.toNanos(500);
    private static final long TRUSTED_NANOS = SECONDS.toNanos(30);

    // By SQLSTATE: the connection is lost, the server ends it, or it has idled in a transaction.
    private static final List<String> LOST = List.of("08", "57P", "25P03");
    private static final String READ_ONLY = "25006"; // the server is no longer the primary
    // The statement was cancelled, waited too long for a lock, or ran out of memory.
    private static final List<String> TOO_HEAVY = List.of("57014", "55P03", "53200");
    // The transaction was rolled back or has an unknown outcome, an operator stepped in, or connections ran out.
    private static final List<String> PASSING = List.of("40", "57", "53300");

    /** Statements on a session of the pool. */
    interface Use<R extends @Nullable Object> {
        R run(PostgresSession session) throws SQLException;
    }

    private record Slots(Semaphore free, List<Slot> all) {
        Slots(List<Slot> all) {
            this(new Semaphore(all.size(), true), List.copyOf(all));
        }
    }

    private final ConnectionSource source;
    private final boolean borrowed;
    private final Map<Purpose, Slots> slots = new EnumMap<>(Purpose.class);
    private final List<Slot> everySlot = new ArrayList<>();
    private final @Nullable Slots
            keptForLoads; // of a borrowed pool, where any other slot may wait long for a connection
    private final AtomicInteger losses = new AtomicInteger(); // of connections; the others are then tested
    private final AtomicInteger failovers = new AtomicInteger(); // the other connections are then dropped
    private volatile boolean closed;

    ConnectionPool(ConnectionSource source) {
        this.source = source;
        borrowed = source instanceof ConnectionSource.Borrowed;
        Slots kept = null;
        for (Purpose purpose : Purpose.values()) {
            var all = new ArrayList<Slot>();
            for (int i = 0; i < purpose.connections(); i++) {
                all.add(new Slot(purpose, i == 0 && purpose != Purpose.OTHER));
            }
            everySlot.addAll(all);
            if (borrowed && purpose == Purpose.LOADS) {
                kept = new Slots(List.of(all.removeFirst()));
            }
            slots.put(purpose, new Slots(all));
        }
        keptForLoads = kept;
    }

    /** Runs statements on a connection of a purpose, and turns their failure into a {@link StoreException}. */
    <R extends @Nullable Object> R use(Purpose purpose, Use<R> use) {
        Slots own = acquire(purpose);
        Slot slot = claim(own);
        try {
            return use.run(slot.connect());
        } catch (SQLException e) {
            throw slot.failed(e);
        } catch (Error e) {
            slot.abandon(); // the driver may have stopped in the middle of a message
            throw e;
        } finally {
            slot.release();
            own.free().release();
            if (purpose == Purpose.LEASE) { // heartbeats come regularly, so the pool needs no thread of its own
                closeIdle();
            }
        }
    }

    /** Gives up the idle connections now, and each of the others when its use ends. */
    void close() {
        closed = true;
        closeIdle();
    }

    private void closeIdle() {
        for (Slot slot : everySlot) {
            if (slot.claimed.compareAndSet(false, true)) {
                slot.unclaim(!slot.kept && System.nanoTime() - slot.usedNanos > IDLE_NANOS);
            }
        }
    }

    /** Returns slots of which the caller has taken a permit. */
    private Slots acquire(Purpose purpose) {
        try {
            if (purpose == Purpose.LOADS && keptForLoads != null) {
                long busyMillis = (System.nanoTime() - keptForLoads.all().getFirst().claimedNanos) / 1_000_000;
                if (acquire(keptForLoads.free(), busyMillis < KEPT_WAIT_MILLIS ? KEPT_WAIT_MILLIS : 0)) {
                    return keptForLoads;
                }
            }
            Slots own = Objects.requireNonNull(slots.get(purpose));
            if (acquire(own.free(), SILENCE_MILLIS)) {
                return own;
            }
            throw new TransientStoreException(
                    "PostgreSQL is slow: earlier statements still hold the connections", null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException("Interrupted while waiting for a connection to PostgreSQL", e);
        }
    }

    private static Slot claim(Slots own) {
        while (true) { // the permit stands for a free slot, but closeIdle may be looking at it
            for (Slot slot : own.all()) {
                if (slot.claimed.compareAndSet(false, true)) {
                    slot.claimedNanos = System.nanoTime();
                    return slot;
                }
            }
            LockSupport.parkNanos(10_000);
        }
    }

    /** A caller that is interrupted, as one that closes the store may be, still gets a connection that is free. */
    private static boolean acquire(Semaphore free, long millis) throws InterruptedException {
        return (!free.hasQueuedThreads() && free.tryAcquire()) || free.tryAcquire(millis, MILLISECONDS);
    }

    /** A server that panics in mid-commit gives its reason first, and the lost connection comes later in the chain. */
    private static boolean hasState(SQLException failure, List<String> prefixes) {
        for (SQLException e = failure; e != null; e = e.getNextException()) {
            String state = e.getSQLState() == null ? "08" : e.getSQLState();
            if (prefixes.stream().anyMatch(state::startsWith)) {
                return true;
            }
        }
        return false;
    }

    private final class Slot {
        final AtomicBoolean claimed = new AtomicBoolean();
        final boolean kept;
        volatile long claimedNanos;
        long usedNanos;

        private final String tag = "/* troupe " + UUID.randomUUID() + " */";
        private final long trustedNanos;
        private ConnectionSource.@Nullable Opened opened;
        private boolean abandoned; // an earlier connection's backend may still be running
        private int seenLosses;
        private int seenFailovers;

        Slot(Purpose purpose, boolean kept) {
            this.kept = kept;
            trustedNanos = purpose == Purpose.OTHER ? OTHER_TRUSTED_NANOS : TRUSTED_NANOS;
        }

        PostgresSession connect() throws SQLException {
            if (closed) {
                throw new StoreException("The store is closed");
            }
            boolean doubted = seenLosses != losses.get() || System.nanoTime() - usedNanos > trustedNanos;
            if (opened != null
                    && (seenFailovers != failovers.get()
                            || (doubted && !opened.connection().isValid(2)))) {
                abandon();
            }
            seenLosses = losses.get();
            seenFailovers = failovers.get();
            if (opened == null) {
                opened = source.open();
            }
            opened.connection().setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
            var session = new PostgresSession(opened.connection(), tag);
            if (abandoned && session.awaitsAbandonedBackend()) {
                throw new TransientStoreException(
                        "PostgreSQL is still running an earlier statement. It may be waiting for a lock, a disk or a"
                                + " synchronous standby.",
                        null);
            }
            abandoned = false;
            return session;
        }

        StoreException failed(SQLException e) {
            boolean readOnly = hasState(e, List.of(READ_ONLY));
            if (readOnly || hasState(e, LOST)) {
                (readOnly ? failovers : losses).incrementAndGet();
                abandon();
            }
            if (hasState(e, TOO_HEAVY) || e.getCause() instanceof SocketTimeoutException) {
                return TransientStoreException.tooSlow("PostgreSQL did not finish a statement: " + e.getMessage(), e);
            }
            return readOnly || hasState(e, LOST) || hasState(e, PASSING)
                    ? new TransientStoreException("PostgreSQL is out of reach: " + e.getMessage(), e)
                    : new StoreException("PostgreSQL refused: " + e.getMessage(), e);
        }

        /** Closes the socket, so that a borrowed pool does not hand the connection out again. */
        void abandon() {
            abandoned = true;
            if (opened != null) {
                var connection = opened.connection();
                quietly(() -> connection.abort(Runnable::run));
                disconnect();
            }
        }

        void release() {
            usedNanos = System.nanoTime();
            unclaim(borrowed && !kept);
        }

        void unclaim(boolean disconnect) {
            boolean wasClosed = closed;
            if (disconnect || wasClosed) {
                disconnect();
            }
            claimed.set(false);
            if (!wasClosed && closed) { // close() has passed this slot over
                closeIdle();
            }
        }

        private void disconnect() {
            ConnectionSource.Opened last = opened;
            opened = null;
            if (last != null) {
                quietly(last.release());
            }
        }

        private static void quietly(AutoCloseable closing) {
            try {
                closing.close();
            } catch (Exception e) {
                log.debug("Could not close a connection, which is probably broken", e);
            }
        }
    }
}
