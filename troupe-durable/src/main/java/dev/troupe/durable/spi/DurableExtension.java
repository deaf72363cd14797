package dev.troupe.durable.spi;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node's use of one store, as a sibling module sees it. Any thread may call it. */
public interface DurableExtension {
    /** The default length of a lease. */
    Duration DEFAULT_LEASE = Duration.ofSeconds(5);

    /** Returns the extension of an open store. */
    static DurableExtension of(Durable durable) {
        return SpiProvider.get().of(durable);
    }

    /** Returns the stores that are open on a system. */
    static List<DurableExtension> openOn(ActorSystem system) {
        return SpiProvider.get().openOn(system);
    }

    /**
     * Opens a store that other nodes share, and joins it. It closes with the system.
     *
     * @param placement is called once the tables exist, and before the node joins
     */
    static DurableExtension openShared(
            ActorSystem system, Store store, Duration lease, Function<DurableExtension, Placement> placement) {
        return SpiProvider.get().openShared(system, store, lease, placement);
    }

    /** Returns the public API of this node. */
    Durable durable();

    /** Returns whether the calling thread's tells are written through a transaction of the application's (D10). */
    boolean joinsTransaction();

    /**
     * Runs the application's code in an open transaction of Troupe's making. If that has the one write lock of the store's
     * SQLite file, the code runs {@linkplain Durable#within within} it, since a wait for the store could never end.
     */
    <R extends @Nullable Object, X extends Exception> R joinIfLocksStore(
            Connection transaction, Durable.Work<R, X> work) throws X;

    /**
     * Prepares to read an entity's rows without asking it. It throws if the calling thread would wait for its own open
     * transaction, and blocks until what committed transactions have sent to the entity is in its mail.
     */
    void beforeRead(Address entity);

    /**
     * Returns whether an entity has stored mail. If all that it has been sent is still on its way from an application's
     * committed transaction, on whichever node, this waits for it.
     */
    boolean awaitInMail(Address entity);

    /** Returns the runtime of the actor system. */
    SystemRuntime systemRuntime();

    /** Returns the system's scheduler, limits and dead letters. */
    MailContext mailContext();

    // ---- The store

    /** Returns the database. Its calls run on the caller's thread, which must not be an actor's. */
    Database database();

    /** Returns reads that any thread may make. They give up after the system's ask timeout. */
    Reads reads();

    /** Returns how stored values hold pids and replies. */
    References references();

    /** See {@link Placement#asSeenRemotely}. */
    Throwable asSeenRemotely(Throwable cause);

    /** Returns this node's lease. */
    NodeLease lease();

    /** Returns the highest commit number that this node has heard of, from any node. */
    long horizon();

    /** Raises the {@link #horizon}, so that mail stored by that commit goes ahead of later asks. */
    void heardOf(long commit);

    // ---- Entities

    /** Returns the types that run on this node. */
    List<HostedType> hosts();

    /** Returns an entity's address. The codec is asked for only if this node does not run the type. */
    DurablePid<Object> pid(Address address, @Nullable String messageId, Supplier<Codec<Object>> messages);

    /** Returns the id that a pid's messages carry, or null unless it came from {@link DurablePid#withId}. */
    static @Nullable String messageIdOf(DurablePid<?> pid) {
        return SpiProvider.get().messageIdOf(pid);
    }

    /**
     * Blocks until the number of an entity's last stored event is another than this one. It is 0 for an entity with no
     * events, or one that has been deleted. This works on any node, wakes no entity, and suits thousands of waiters.
     *
     * @return the number that it has now, which at the timeout is the given one
     * @throws dev.troupe.durable.StoreException at an interrupt, or if the store is closed or out of reach
     */
    long awaitEvents(Address entity, long lastSeq, long timeoutNanos);

    /** Returns the projections that have been started on this node and not closed, by name. */
    List<Projection> projections();

    /** Returns what sets aside work that keeps killing the process. */
    CrashGuard crashGuard();

    /** Returns the node's memory budget (D9). */
    MemoryBudget memoryBudget();

    /** Passes the actor to an action at the end of each handler, as part of its turn. A simulation injects crashes so. */
    void afterEachHandler(Consumer<Object> action);

    // ---- Life cycle

    /** Returns whether background work may start, which {@link Durable#deferRecovery} holds back. */
    boolean isStarted();

    /** Returns whether stored mail and timers are no longer taken up. */
    boolean isClosing();

    /** Returns whether every turn is stored, and its outputs have left. */
    boolean isDrained();

    /** See {@link Durable#close}. */
    void close();
}
