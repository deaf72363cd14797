package dev.troupe.durable.intake;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.Durable;
import dev.troupe.durable.OpenTransaction;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.TransactionProbe;
import dev.troupe.durable.store.IntakeTable;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's part in applications' transactions (D10). Any thread may call it. */
public final class Intake {
    /**
     * A call of {@code within} or {@code outsideTransaction}.
     *
     * @param transaction null for {@code outsideTransaction}
     * @param earlier the framework's transactions that were open at the call, over which it takes precedence
     * @param outer the call around this one
     */
    private record Scope(
            @Nullable JoinedTransaction transaction,
            List<OpenTransaction> earlier,
            @Nullable Scope outer) {}

    private static final long LOOK_NANOS = 10_000_000;
    private static final long UNCOMMITTED_NANOS = 5_000_000_000L;

    private final NodeContext node;
    private final Database database;
    private final @Nullable TransactionProbe probe;
    private final UnmovedSends unmoved = new UnmovedSends();
    private final ScopedValue<Scope> scope = ScopedValue.newInstance();

    // Where the database has one writer: whether this thread has sent in a transaction that may still be open.
    @SuppressWarnings("ThreadLocalUsage") // each store has its own transactions
    private final ThreadLocal<Boolean> hasSent = new ThreadLocal<>();

    // The framework's transactions that have been looked at. Each is empty if it is on another database.
    private final Map<OpenTransaction, Optional<JoinedTransaction>> seen = new ConcurrentHashMap<>();
    private volatile Supplier<List<OpenTransaction>> framework = List::of;
    private volatile boolean used; // until then, a send need not look for a transaction
    private volatile boolean inherited; // earlier processes have left rows, which every send must follow
    private volatile @Nullable IntakeMover mover;

    /** Creates an intake that has not started. */
    public Intake(NodeContext node, Database database) {
        this.node = node;
        this.database = database.reservedFor(Purpose.LOADS);
        probe = this.database.probe();
    }

    /**
     * Starts on what earlier processes have left. Call it once the node has joined.
     *
     * @param codecs gives the codec of a type's messages, if this node runs the type
     */
    public void start(Function<String, @Nullable Codec<Object>> codecs) {
        if (probe != null) {
            mover = new IntakeMover(node, database, probe, unmoved, codecs);
            inherited = adoptDeparted();
        }
    }

    /** Looks for rows that dead nodes have left, and returns whether there may be any. It blocks on the store. */
    public boolean adoptDeparted() {
        IntakeMover started = mover;
        List<Long> senders = started == null ? List.of() : IntakeTable.departedSenders(database);
        if (started != null) {
            started.adopt(senders);
        }
        return !senders.isEmpty();
    }

    /** Stops moving rows. */
    public void close() {
        IntakeMover started = mover;
        if (started != null) {
            started.close();
        }
    }

    /** See {@link Durable#within(Connection, Durable.Work)}. */
    public <R extends @Nullable Object, X extends Exception> R within(Connection connection, Durable.Work<R, X> work)
            throws X {
        requireNonNull(connection, "The connection is null");
        if (ThreadContext.current().outputs() != null) {
            throw new IllegalStateException("A durable turn cannot call within: what it sends commits with the turn");
        }
        try {
            if (connection.getAutoCommit()) {
                throw new IllegalArgumentException(
                        "The connection is in autocommit, so it has no transaction to join. Call setAutoCommit(false) first.");
            }
        } catch (SQLException e) {
            throw unusable(e);
        }
        return run(join(connection).orElseThrow(Intake::otherDatabase), work);
    }

    /** See {@link dev.troupe.durable.spi.DurableExtension#joinIfLocksStore}. */
    public <R extends @Nullable Object, X extends Exception> R joinIfLocksStore(
            Connection connection, Durable.Work<R, X> work) throws X {
        Optional<JoinedTransaction> locking =
                probe != null && probe.hasOneWriter() ? join(connection) : Optional.empty();
        return locking.isPresent() ? run(locking.get(), work) : work.run();
    }

    /** See {@link Durable#outsideTransaction(Durable.Work)}. */
    public <R extends @Nullable Object, X extends Exception> R outside(Durable.Work<R, X> work) throws X {
        return run(null, work);
    }

    private <R extends @Nullable Object, X extends Exception> R run(
            @Nullable JoinedTransaction transaction, Durable.Work<R, X> work) throws X {
        used = true;
        return ScopedValue.where(scope, new Scope(transaction, List.copyOf(framework.get()), innermost()))
                .call(work::run);
    }

    /** See {@link Durable#joinTransactions}. */
    public void joinTransactions(Supplier<List<OpenTransaction>> transactions) {
        framework = requireNonNull(transactions, "The supplier is null");
        used = true;
    }

    /** Returns the transaction that the calling thread's tells belong to, if there is one. It may block on that. */
    public @Nullable JoinedTransaction current() {
        if (!used) {
            return null;
        }
        Scope explicit = innermost();
        for (OpenTransaction open : framework.get()) {
            Optional<JoinedTransaction> transaction =
                    explicit != null && explicit.earlier().contains(open) ? Optional.empty() : lookAt(open);
            if (transaction.isPresent()) {
                return transaction.get();
            }
        }
        return explicit == null ? null : explicit.transaction();
    }

    /**
     * Throws if the calling thread would wait for its own open transaction.
     *
     * @param entity the one that it waits for, or null for the store as a whole
     */
    public void checkWait(@Nullable Address entity) {
        if (probe == null || ThreadContext.current().outputs() != null) {
            return;
        } else if (probe.hasOneWriter()) {
            checkWaitForOneWriter(entity);
        } else if (entity != null
                && unmoved.mayInclude(entity)
                && openTransactions().anyMatch(transaction -> transaction.hasSent(entity))) {
            throw new IllegalStateException(
                    "Cannot wait for " + entity.path() + ": this thread's transaction has sent it"
                            + " a message, which it gets only after the commit. Commit first.");
        }
    }

    boolean hasSent(Session session, String tablePrefix, Address entity) throws SQLException {
        long transaction = session.select("SELECT " + requireNonNull(probe).transactionNumber(), Row::number)
                .getFirst();
        return unmoved.hasSent(transaction, entity)
                && IntakeTable.hasOwnRow(session, tablePrefix, requireNonNull(mover).sender, transaction, entity);
    }

    private void checkWaitForOneWriter(@Nullable Address entity) {
        if (used && openTransactions().findAny().isPresent()) {
            throw new IllegalStateException("Cannot wait for " + (entity == null ? "the store" : entity.path())
                    + " inside a transaction on the store's SQLite file: SQLite has one writer, so the store would wait for"
                    + " this transaction. Commit first, or send with Durable.within.");
        }
    }

    private void checkOwnTransactionHasEnded() {
        if (used && hasSent.get() != null) {
            // Nobody reports a commit, so only the write lock can show that this thread's transaction has ended.
            if (unmoved.anyOpen() && !requireNonNull(mover).awaitEnded(UNCOMMITTED_NANOS)) {
                throw new StoreException(
                        "A transaction still holds the store's SQLite file, which has one writer. If it is"
                                + " the one in which this thread called within, commit it first.");
            }
            hasSent.remove();
        }
    }

    private Stream<JoinedTransaction> openTransactions() {
        return Stream.concat(
                Stream.iterate(innermost(), Objects::nonNull, Scope::outer)
                        .flatMap(each -> Stream.ofNullable(each.transaction())),
                framework.get().stream().flatMap(open -> lookAt(open).stream()));
    }

    /**
     * Blocks until what this process has committed for an entity is in its mail, so that the next message follows it.
     *
     * @param entity null for every entity
     * @return false if the time ran out, the thread was interrupted or the store closed
     * @throws StoreException if the calling thread's own transaction seems to hold the SQLite file
     */
    public boolean awaitCommitted(@Nullable Address entity, long timeoutNanos) {
        if (probe != null && probe.hasOneWriter()) {
            checkOwnTransactionHasEnded();
        }
        if (inherited || (entity == null ? !unmoved.isEmpty() : unmoved.mayInclude(entity))) {
            if (!requireNonNull(mover).awaitMoved(inherited ? null : entity, timeoutNanos)) {
                return false;
            }
            inherited = false;
        }
        return true;
    }

    /** See {@link dev.troupe.durable.spi.DurableExtension#awaitInMail}. */
    public boolean awaitInMail(Address entity, long timeoutNanos) {
        long start = node.mailContext().scheduler().timeouts().nanoTime();
        while (true) {
            List<IntakeTable.Stage> stages =
                    node.reader().impatient().read(IntakeTable.STAGES, entity.type(), entity.id());
            if (!stages.equals(List.of(IntakeTable.Stage.INTAKE))) {
                return !stages.isEmpty();
            } else if (node.mailContext().scheduler().timeouts().nanoTime() - start > timeoutNanos
                    || node.mailContext().await("a message to " + entity.path(), LOOK_NANOS, () -> false)
                            == Wait.Outcome.INTERRUPTED) {
                throw undelivered();
            }
        }
    }

    /** Returns the failure of a caller whose {@link #awaitCommitted} was false. */
    public static StoreException undelivered() {
        return new StoreException("What earlier transactions or sinks have sent could not be delivered in time");
    }

    void insert(Session session, String tablePrefix, OutgoingMessage message) throws SQLException {
        MessageIds.Key key = message.key();
        var row = new IntakeTable.Sent(
                unmoved.nextId(),
                node.lease().node(),
                0,
                message.to(),
                key == null ? new byte[0] : key.token(),
                key == null ? new byte[0] : key.digest(),
                message.stored().data());
        TransactionProbe joined = requireNonNull(probe);
        long transaction =
                IntakeTable.insert(session, tablePrefix, joined.transactionNumber(), requireNonNull(mover).sender, row);
        if (joined.hasOneWriter()) {
            hasSent.set(true);
        }
        unmoved.add(transaction, row.id(), row.to());
        requireNonNull(mover).look();
    }

    private @Nullable Scope innermost() {
        return scope.isBound() ? scope.get() : null;
    }

    private Optional<JoinedTransaction> lookAt(OpenTransaction open) {
        if (!seen.containsKey(open)) {
            Optional<JoinedTransaction> transaction = join(open.connection());
            open.afterCompletion(() -> {
                seen.remove(open);
                transaction.ifPresent(_ -> requireNonNull(mover).look());
            });
            seen.put(open, transaction);
        }
        return seen.getOrDefault(open, Optional.empty());
    }

    private Optional<JoinedTransaction> join(Connection connection) {
        try {
            String tablePrefix = probe == null ? null : probe.tablePrefix(connection);
            return probe == null || tablePrefix == null
                    ? Optional.empty()
                    : Optional.of(new JoinedTransaction(this, Session.on(connection, probe.dialect()), tablePrefix));
        } catch (SQLException e) {
            throw unusable(e);
        }
    }

    private static StoreException unusable(SQLException e) {
        return new StoreException("Cannot join the connection's transaction: " + e.getMessage(), e);
    }

    private static IllegalArgumentException otherDatabase() {
        return new IllegalArgumentException("The connection leads to another database than the store's, so what is sent"
                + " could not commit with it");
    }
}
