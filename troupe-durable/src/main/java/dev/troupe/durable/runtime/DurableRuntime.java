package dev.troupe.durable.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.OpenTransaction;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.SqlProjector;
import dev.troupe.durable.Store;
import dev.troupe.durable.client.DeadLetterRemover;
import dev.troupe.durable.client.EntityPid;
import dev.troupe.durable.client.StoredEntities;
import dev.troupe.durable.client.StoredReferences;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.commit.Lease;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.delivery.CopyAllowance;
import dev.troupe.durable.entity.EntityContext;
import dev.troupe.durable.follow.JournalWatcher;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.projection.ProjectedType;
import dev.troupe.durable.projection.ProjectionContext;
import dev.troupe.durable.projection.Projections;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.reference.LocalReferences;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.IndexStates;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.TypeTable;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every {@link Durable}: one process's use of one store. It makes the node's parts, and passes calls on to them. */
public final class DurableRuntime extends Durable {
    private static final Logger log = LoggerFactory.getLogger(Durable.class);
    private static final int ENTITY_BITS = 36; // an entity's number is its first node's id and a count

    final SystemRuntime systemRuntime;
    final String holder;
    final Database database;
    final NodeContext node;
    final TypeRegistry types;
    final Intake intake;
    final Sweeper sweeper;
    final Projections projections;
    final JournalWatcher journals;
    final SuspectTracker suspects;
    final Eviction eviction;
    final Closing closing = new Closing(this);
    volatile Consumer<Object> afterHandler = _ -> {};

    private final EntityHost.Shared shared;
    private final DeadLetterRemover remover;
    private final DurableExtension extension = new RuntimeExtension(this);
    private volatile boolean started;

    private DurableRuntime(
            SystemRuntime systemRuntime, Database database, String holder, boolean solo, Duration leaseLength) {
        this.systemRuntime = systemRuntime;
        this.database = database;
        this.holder = holder;
        MailContext mailContext = systemRuntime.mailContext();
        types = new TypeRegistry(closing::hasBegun, this::takesMail, this::intake);
        var lease = new Lease(database, mailContext.scheduler(), holder, solo, leaseLength);
        var local = new LocalReferences(mailContext);
        var references = new StoredReferences(
                this::pid, () -> requireNonNullElse(types.placement().references(), local));
        var logLimit = new LogLimit(
                log, "problems of durable actors", mailContext.scheduler().timeouts());
        node = new NodeContext(
                mailContext,
                lease,
                new Committer(mailContext, database, lease),
                new Reader(mailContext, database),
                references,
                logLimit,
                types::stored,
                new AtomicInteger());
        intake = new Intake(node, database);
        remover = new DeadLetterRemover(node, database);
        eviction = new Eviction(mailContext);
        sweeper = new Sweeper(node, database, intake, types.hosts(), eviction.budget(), this::takesMail);
        var takeovers = new AtomicInteger();
        suspects = new SuspectTracker(node, takeovers::get);
        shared = new EntityHost.Shared(
                systemRuntime,
                node,
                database,
                eviction,
                new CopyAllowance(eviction.budget()),
                takeovers,
                suspects,
                new Services(),
                sweeper::wake,
                types);
        projections = new Projections(new ProjectionContext(
                systemRuntime,
                database,
                lease,
                node.committer(),
                references,
                eviction.budget(),
                intake,
                this::isStarted,
                this::isClosing,
                closing::hasBegun));
        journals = new JournalWatcher(mailContext, database, node.reader().impatient(), !solo);
        node.committer().listen(journals);
    }

    /** Opens a store for this process alone. */
    public static DurableRuntime openAlone(ActorSystem system, Store store, Duration lease) {
        return open(system, store, lease, true, SingleNodePlacement::new);
    }

    /** See {@link DurableExtension#openShared}. */
    public static DurableRuntime openShared(
            ActorSystem system, Store store, Duration lease, Function<DurableExtension, Placement> placement) {
        return open(system, store, lease, false, placement);
    }

    private static DurableRuntime open(
            ActorSystem system,
            Store store,
            Duration lease,
            boolean solo,
            Function<DurableExtension, Placement> placement) {
        if (lease.compareTo(Duration.ofMillis(100)) < 0 || lease.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("The lease must be from 100 ms to an hour, but got " + lease);
        }
        SystemRuntime systemRuntime = SystemRuntime.of(system);
        if (systemRuntime.mailContext().isClosing()) {
            throw new IllegalStateException("The actor system " + systemRuntime.name() + " is closed");
        }
        String holder = "the actor system " + systemRuntime.name() + " in process "
                + ManagementFactory.getRuntimeMXBean().getName();
        var runtime = new DurableRuntime(
                systemRuntime, StoreLocation.of(store).opener().apply(holder), holder, solo, lease);
        try {
            Migrations.migrate(runtime.database);
            runtime.join(placement.apply(runtime.extension));
            systemRuntime.attach(runtime.closing);
            UnhostedTypes.watch(runtime.node, StoreGauges.of(systemRuntime), runtime::isClosing);
            runtime.startUnlessDeferred();
            return runtime;
        } catch (RuntimeException | Error e) {
            runtime.closing.disconnect();
            throw e;
        }
    }

    /** Returns a {@code Durable} as what it is. */
    public static DurableRuntime of(Durable durable) {
        if (requireNonNull(durable, "The Durable is null") instanceof DurableRuntime runtime) {
            return runtime;
        }
        throw new IllegalArgumentException("A Durable must come from Durable.open or a cluster, but got " + durable);
    }

    /** Returns the stores that are open on a system. */
    public static List<DurableRuntime> openOn(ActorSystem system) {
        return SystemRuntime.of(system).extensions().stream()
                .filter(Closing.class::isInstance)
                .map(open -> ((Closing) open).runtime)
                .toList();
    }

    /** Returns what sibling modules may use. */
    public DurableExtension extension() {
        return extension;
    }

    /** Returns what the parts of this node share. */
    public NodeContext node() {
        return node;
    }

    private void join(Placement placement) {
        types.placeBy(placement);
        node.committer().listen(new Committer.Listener() {
            @Override
            public void joined(long incarnation) {
                types.declareIndexes();
                placement.joined(incarnation);
            }

            @Override
            public void fenced() {
                placement.fenced();
            }

            @Override
            public void committed(int units, long bytes, long nanos) {
                Meter.of(node.mailContext()).report(new MeterEvent.Commit(units, bytes, nanos));
                sweeper.committed();
            }

            @Override
            public void rolledBack() {
                types.rescan();
            }
        });
        started = !RecoveryDeferral.isActive(systemRuntime);
        node.committer().start();
        intake.start(types::hostedMessages);
        sweeper.start();
    }

    void startUnlessDeferred() {
        if (!started && !RecoveryDeferral.isActive(systemRuntime)) {
            started = true;
            types.rescan();
            sweeper.wake();
        }
    }

    private Intake intake() {
        return intake;
    }

    boolean isStarted() {
        return started;
    }

    boolean isClosing() {
        return closing.hasBegun() || systemRuntime.mailContext().isClosing();
    }

    private boolean takesMail() {
        return started && !isClosing();
    }

    EntityPid<Object> pid(Address address, @Nullable String messageId, Supplier<Codec<Object>> messages) {
        return new EntityPid<>(node, types, address, messageId, messages);
    }

    @Override
    public <T> DurableEntities<T> entities(EntityType<T> type) {
        EntityDefinition definition = EntityDefinition.of(type);
        DurableEntities<T> entities = reach(definition);
        if (types.hostedMessages(definition.name()) == null) {
            TypeTable.register(database, definition.name(), definition.storesState());
            IndexStates.create(database, definition.name(), definition.indexNames());
        }
        types.register(definition, () -> {
            checkOpen();
            return new EntityHost(shared, definition, entities);
        });
        return entities;
    }

    @Override
    public <T> DurableEntities<T> client(EntityType<T> type) {
        DurableEntities<T> entities = reach(EntityDefinition.of(type));
        systemRuntime.reserveEntityType(type.name(), holder);
        return entities;
    }

    private <T> DurableEntities<T> reach(EntityDefinition type) {
        var _ = type.codecs();
        checkOpen();
        return new StoredEntities<>(node, types, type, journals, database, remover);
    }

    private void checkOpen() {
        if (isClosing()) {
            throw new IllegalStateException("The store is closed");
        }
    }

    @Override
    public <E> Projection projectInTransaction(
            String name, EntityType<?> type, Class<E> events, DataSource source, SqlProjector<E> projector) {
        return projections.inTransaction(name, projected(type, events), source, projector);
    }

    @Override
    public <E> Projection projectOnDisk(String name, EntityType<?> type, Class<E> events, Projector<E> projector) {
        return projections.onDisk(name, projected(type, events), projector);
    }

    @Override
    public <E> Projection projectInMemory(String name, EntityType<?> type, Class<E> events, Projector<E> projector) {
        return projections.inMemory(name, projected(type, events), projector);
    }

    private static ProjectedType projected(EntityType<?> type, Class<?> events) {
        EntityDefinition definition = EntityDefinition.of(type);
        if (!definition.extension().isProjectable()) {
            throw new IllegalArgumentException(
                    "The events of " + definition.name() + " are Troupe's own, and cannot be projected");
        }
        return new ProjectedType(definition.name(), definition.eventsAs(events), definition.storesState());
    }

    @Override
    public boolean forgetProjection(String name) {
        return projections.forget(name);
    }

    @Override
    public <R extends @Nullable Object, X extends Exception> R within(Connection transaction, Work<R, X> work)
            throws X {
        return intake.within(transaction, work);
    }

    @Override
    public <R extends @Nullable Object, X extends Exception> R outsideTransaction(Work<R, X> work) throws X {
        return intake.outside(work);
    }

    @Override
    public void joinTransactions(Supplier<List<OpenTransaction>> transactions) {
        intake.joinTransactions(transactions);
    }

    @Override
    public void memoryBudget(long bytes) {
        if (bytes < 1 << 20) {
            throw new IllegalArgumentException("The memory budget must be at least 1 MiB, but got " + bytes + " bytes");
        }
        eviction.budget().resize(bytes);
    }

    @Override
    public boolean isReady() {
        return !isClosing() && node.committer().isJoined() && node.lease().isFresh();
    }

    @Override
    public void close() {
        closing.close();
    }

    private final class Services implements EntityContext.NodeServices {
        private final AtomicLong entityCount = new AtomicLong();

        @Override
        public DurablePid<Object> pid(EntityDefinition type, String id) {
            return EntityPid.of(node, types, type, id);
        }

        @Override
        public long newEntityNumber() {
            return (node.lease().node() << ENTITY_BITS) + entityCount.incrementAndGet();
        }

        @Override
        public int era() {
            return eviction.era();
        }

        @Override
        public boolean isStarted() {
            return started;
        }

        @Override
        public boolean isClosing() {
            return DurableRuntime.this.isClosing();
        }

        @Override
        public void deleted(Address address) {
            journals.deleted(address);
            sweeper.wake();
        }

        @Override
        public void afterHandler(Object actor) {
            afterHandler.accept(actor);
        }
    }
}
