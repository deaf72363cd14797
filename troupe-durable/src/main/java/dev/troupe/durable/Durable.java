package dev.troupe.durable;

import dev.troupe.ActorSystem;
import dev.troupe.durable.recovery.RollbackCheck;
import dev.troupe.durable.recovery.Verifier;
import dev.troupe.durable.runtime.DurableRuntime;
import dev.troupe.durable.runtime.RecoveryDeferral;
import dev.troupe.durable.runtime.RuntimeSpiProvider;
import dev.troupe.durable.spi.DurableExtension;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs durable actors on a store. It closes with its system. Any thread may call it. */
public abstract class Durable implements AutoCloseable {
    static {
        new RuntimeSpiProvider().install();
    }

    /** Holds back background work until it is closed. See {@link #deferRecovery}. */
    public interface Deferral extends AutoCloseable {
        /** Lets the work start, unless another deferral is open. A second call has no effect. */
        @Override
        void close();
    }

    /**
     * Code that runs within or outside a transaction, and returns a result.
     *
     * @param <R> the result
     * @param <X> what it may throw
     */
    @FunctionalInterface
    public interface Work<R extends @Nullable Object, X extends Exception> {
        /** Runs on the calling thread. */
        R run() throws X;
    }

    /**
     * Like {@link Work}, with no result.
     *
     * @param <X> what it may throw
     */
    @FunctionalInterface
    public interface VoidWork<X extends Exception> {
        /** Runs on the calling thread. */
        void run() throws X;
    }

    /** For Troupe's own use. Applications call {@link #open(ActorSystem, Store)}. */
    protected Durable() {}

    /**
     * Keeps the stores that are opened on a system from now on, also by a cluster, from starting work by themselves. Until
     * the result is closed, no stored mail, timer, resumed run or projection starts. Asks still work, and the mail that was
     * stored ahead of an ask is handled first. Close it when the application has registered everything.
     */
    public static Deferral deferRecovery(ActorSystem system) {
        return RecoveryDeferral.begin(system);
    }

    /**
     * Opens a store, and makes or migrates its tables. If its last user was killed, this blocks on PostgreSQL until that
     * one's lease of five seconds has run out (D7).
     *
     * @throws StoreException if the store is in use, out of reach, or of a newer format
     */
    public static Durable open(ActorSystem system, Store store) {
        return open(system, store, DurableExtension.DEFAULT_LEASE);
    }

    /**
     * Like {@link #open(ActorSystem, Store)}, with another lease. A shorter one lets a successor start sooner after a
     * kill, and also lets it take the store from a process that has merely paused for that long.
     *
     * @throws IllegalArgumentException unless the lease is from 100 ms to an hour
     */
    public static Durable open(ActorSystem system, Store store, Duration lease) {
        return DurableRuntime.openAlone(system, store, lease);
    }

    /**
     * Checks that no event of these types is missing, and that their events, mail, timers, dead letters and replies decode with this version of the
     * application. It only reads, and the store may be in use, so run it before you deploy. It blocks until it is done.
     *
     * @return one line for each of the first thousand problems, naming the entity and the record; empty if all is well
     * @throws StoreException if the store is out of reach or has never been opened
     */
    public static List<String> verify(Store store, EntityType<?>... types) {
        return Verifier.verify(store, List.of(types));
    }

    /**
     * Checks that the release which last ran these types could read the messages, replies and events that this one would
     * write, and a workflow's input, results, signals and branches. If so, a rollback has no pause. It only reads, and the store may be in use, so run it before you deploy.
     *
     * @return one line for each field, subtype, constant, version or branch that the previous release would refuse or misread
     * @throws StoreException if the store is out of reach or has never been opened
     */
    public static List<String> verifyRollback(Store store, EntityType<?>... types) {
        return RollbackCheck.run(store, List.of(types));
    }

    /**
     * Registers a type, after which its stored mail and timers are handled with no further prompt. Registering the same
     * object again has no effect.
     *
     * @throws IllegalArgumentException if its messages, events or state cannot be stored (D8), or its name is taken
     * @throws IllegalStateException if this is closed
     */
    public abstract <T> DurableEntities<T> entities(EntityType<T> type);

    /**
     * Returns a type's entities without running them in this process. It is for a cluster's nodes that only send, and for
     * tools that only read. What is told to them stays in the store until a process registers the type.
     */
    public abstract <T> DurableEntities<T> client(EntityType<T> type);

    /**
     * Starts a projection into SQL tables. It gives a type's events to a projector in each entity's order, and commits the
     * projector's statements together with its position, so each event takes effect exactly once (D11). It blocks on the
     * store, but not for any event.
     *
     * @param name what its position is stored under, of 1 to 255 characters
     * @param events the type's event class
     * @param source the PostgreSQL or SQLite database of the tables, which need not be the store's
     * @throws IllegalArgumentException if the name is registered here already, or is stored for another type or for
     *     {@link #projectOnDisk}
     */
    public abstract <E> Projection projectInTransaction(
            String name, EntityType<?> type, Class<E> events, DataSource source, SqlProjector<E> projector);

    /**
     * Starts a projection whose effects outlive the process: in a file, another entity or another service. It
     * gives a type's events to a projector from its stored position on: in each entity's order, at least once, and on one
     * node at a time. It blocks on the store, but not for any event.
     *
     * @param name what its position is stored under, of 1 to 255 characters
     * @param events the type's event class
     * @throws IllegalArgumentException if the name is registered here already, or is stored for another type
     */
    public abstract <E> Projection projectOnDisk(
            String name, EntityType<?> type, Class<E> events, Projector<E> projector);

    /**
     * Starts a projection for a read model that is held in memory. It begins at the first event each time, runs on every
     * node that calls this, and repeats an event only if the projector threw. It blocks on the store, but not for any event.
     *
     * @param name what it is called in logs, of 1 to 255 characters
     * @param events the type's event class
     * @throws IllegalArgumentException if the name is registered here already
     */
    public abstract <E> Projection projectInMemory(
            String name, EntityType<?> type, Class<E> events, Projector<E> projector);

    /**
     * Deletes the position of a projection that is no longer wanted, and with it the events of deleted entities that were
     * kept for it. It blocks on the store.
     *
     * @return false if no position has this name
     * @throws IllegalStateException if the projection is running
     */
    public abstract boolean forgetProjection(String name);

    /**
     * Runs work whose durable tells, and whose starts, signals and cancels of workflows, are written through your connection.
     * They take effect exactly once if its transaction commits, in the order sent, and never if it does not (D10). Rolling
     * back to a savepoint withdraws those after it. This method neither commits nor rolls back.
     *
     * <!-- given: Durable durable; javax.sql.DataSource dataSource; record Activate() {} DurableEntities<Activate> accounts -->
     * {@snippet :
     * try (var connection = dataSource.getConnection()) {
     *     connection.setAutoCommit(false);
     *     connection.createStatement().execute("INSERT INTO customer (name) VALUES ('ada')");
     *     durable.within(connection, () -> accounts.get("ada").tell(new Activate()));
     *     connection.commit();
     * }
     * }
     *
     * <p>Only the calling thread's sends join. An ask is never part of the transaction. One to an entity that the work has
     * sent something throws {@link IllegalStateException}, and on SQLite so does every wait for the store.
     *
     * @param transaction a connection to the store's database, with autocommit off
     * @throws IllegalArgumentException if the connection is in autocommit, or leads to another database
     * @throws IllegalStateException in a durable turn
     * @throws StoreException if the connection fails; then roll back
     */
    public abstract <R extends @Nullable Object, X extends Exception> R within(Connection transaction, Work<R, X> work)
            throws X;

    /** Like {@link #within(Connection, Work)}, for work with no result. */
    public final <X extends Exception> void within(Connection transaction, VoidWork<X> work) throws X {
        var _ = within(transaction, withResult(work));
    }

    /** Runs work whose sends are stored at once, even if the calling thread is in a transaction that they would join. */
    public abstract <R extends @Nullable Object, X extends Exception> R outsideTransaction(Work<R, X> work) throws X;

    /** Like {@link #outsideTransaction(Work)}, for work with no result. */
    public final <X extends Exception> void outsideTransaction(VoidWork<X> work) throws X {
        var _ = outsideTransaction(withResult(work));
    }

    private static <X extends Exception> Work<Boolean, X> withResult(VoidWork<X> work) {
        return () -> {
            work.run();
            return true;
        };
    }

    /**
     * Has sends join a framework's transactions, as if they ran in {@link #within(Connection, Work)}. The Spring Boot starter
     * calls this. A send joins the first transaction that is on the store's database, and leaves the others alone.
     *
     * @param transactions gives the calling thread's open, writable transactions, innermost first. It is called for every
     *     tell and ask outside a durable turn, so it must be cheap.
     */
    public abstract void joinTransactions(Supplier<List<OpenTransaction>> transactions);

    /**
     * Sets how much heap this node may use for entities, runs, stored mail and projections' reads (D9). The default is a
     * quarter of the maximum heap. Past it, idle entities leave memory and callers wait.
     *
     * @throws IllegalArgumentException if it is less than 1 MiB
     */
    public abstract void memoryBudget(long bytes);

    /**
     * Returns whether this is open and holds the store, which on PostgreSQL has answered within the last lease. It does
     * no I/O, and so suits a readiness probe.
     */
    public abstract boolean isReady();

    /**
     * Refuses new mail, lets queued asks finish within the system's close timeout, and frees the store. Stored mail and
     * timers stay for the next open. It blocks until that is done, except in an actor, where it only begins.
     */
    @Override
    public abstract void close();
}
