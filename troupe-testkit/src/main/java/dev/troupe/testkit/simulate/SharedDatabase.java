package dev.troupe.testkit.simulate;

import dev.troupe.durable.Store;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.sql.TransientStoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The database server of a simulated cluster: the real SQL on SQLite in memory, by a clock of its own. Each node reaches it
 * through a {@link Route}, which can fail. Only the thread that has the baton uses it.
 */
public final class SharedDatabase implements AutoCloseable {
    private static final long LONGEST_ROUND_TRIP_NANOS = 2_000_000;
    private static final long LONGEST_TIMEOUT_NANOS = 3_000_000_000L;

    private final Baton baton;
    private final RandomGenerator random;
    private final MemoryDatabase memory;
    private long skewMillis;

    /** Starts an empty database. */
    public SharedDatabase(Baton baton, RandomGenerator random) {
        this.baton = baton;
        this.random = random;
        memory = new MemoryDatabase(
                Sqlite.sharedInMemory(() -> baton.time().now().toEpochMilli() + skewMillis), baton::stall);
    }

    /** Moves the server's clock, under the leases that go by it. */
    public void skewClock(Duration by) {
        skewMillis += by.toMillis();
    }

    /** Moves the server's clock forward, and the leases with it. */
    public void skipTime(Duration time) {
        skewClock(time);
        memory.endingTransaction()
                .session(session -> session.update("UPDATE troupe_node SET beat_at = beat_at + ?", time.toMillis()));
    }

    /** Returns whether an incarnation has not been declared dead. */
    public boolean isMember(long node) {
        return !memory.sqlite()
                .session(session -> session.select("SELECT id FROM troupe_node WHERE id = ?", Row::number, node))
                .isEmpty();
    }

    /** Does to an incarnation what other nodes do when its lease has lapsed. */
    public void declareDead(long node) {
        memory.endingTransaction().session(session -> session.update("DELETE FROM troupe_node WHERE id = ?", node));
    }

    @Override
    public void close() {
        memory.close();
    }

    /** One node's way to the server. It outlasts the node's restarts. */
    public final class Route {
        private long downUntilNanos;
        private int answersToLose;
        private @Nullable Runnable beforeCommit;

        /** Creates a route that works. */
        public Route() {}

        /** Fails every access for a time: some at once, some after a timeout, and some after they have taken effect. */
        public void fail(long nanos) {
            downUntilNanos = Math.max(downUntilNanos, baton.time().after(nanos));
        }

        /** Has the node's next commit fail in its eyes, and be stored all the same: just before that, or some time after. */
        public void loseCommitAnswer() {
            answersToLose++;
        }

        /** Runs an action once the node has decided on its next commit, and before that leaves. */
        public void beforeNextCommit(Runnable action) {
            beforeCommit = action;
        }

        /** Ends its faults. */
        public void heal() {
            downUntilNanos = 0;
            answersToLose = 0;
            beforeCommit = null;
        }

        /** Returns the store for a process on this route. */
        public Store storeFor(Machine machine) {
            return new StoreLocation("the simulated store", _ -> new Client(this, machine));
        }

        private boolean isDown() {
            return baton.time().nanoTime() < downUntilNanos;
        }
    }

    /** Other threads run just before and just after each access, so a fault can fall between a commit and the news of it. */
    private final class Client extends ForwardingDatabase {
        private final Route route;
        private final Machine machine;

        Client(Route route, Machine machine) {
            super(memory, machine::isDead);
            this.route = route;
            this.machine = machine;
        }

        @Override
        protected <R extends @Nullable Object> R access(Supplier<R> work) {
            travel();
            R result = work.get();
            travel();
            return result;
        }

        private void travel() {
            baton.stall(random.nextLong(LONGEST_ROUND_TRIP_NANOS / 2));
            if (machine.dead) { // the test's own thread, which has called into a process that was killed
                throw new StoreException("The process was killed during the call");
            } else if (route.isDown()) {
                baton.stall(random.nextBoolean() ? 0 : random.nextLong(LONGEST_TIMEOUT_NANOS));
                throw failure("The simulated database is out of reach");
            }
        }

        @Override
        public OptionalLong commit(long node, long n, Changes changes) {
            Runnable fault = route.beforeCommit;
            if (fault != null) {
                route.beforeCommit = null;
                fault.run();
            }
            if (route.answersToLose == 0) {
                return super.commit(node, n, changes);
            }
            route.answersToLose--;
            if (random.nextBoolean()) {
                var _ = super.commit(node, n, changes);
            } else {
                long delayNanos =
                        random.nextLong(random.nextBoolean() ? 10 * LONGEST_ROUND_TRIP_NANOS : LONGEST_TIMEOUT_NANOS);
                baton.schedule(
                        baton.home(),
                        delayNanos,
                        () -> memory.endingTransaction().commit(node, n, changes));
            }
            throw failure("The answer to a commit was lost");
        }

        private static TransientStoreException failure(String text) {
            return new TransientStoreException(text, new IOException("An injected fault"));
        }
    }
}
