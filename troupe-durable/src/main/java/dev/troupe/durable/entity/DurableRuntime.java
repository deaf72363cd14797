package dev.troupe.durable.entity;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.commit.Lease;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Migrations;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The inside of a {@link Durable}: one process's use of one store. Sibling modules start here. */
public final class DurableRuntime implements SystemExtension {
    /** The default lease. */
    public static final Duration LEASE = Duration.ofSeconds(5);

    private static final Logger log = LoggerFactory.getLogger(Durable.class);
    private static final VarHandle INSIDE = Insides.field(Durable.class, "node", DurableRuntime.class);
    private static final long COPY_BYTES = 16 << 20; // for copies of stored mail in mailboxes
    private static final int ENTITY_BITS = 36; // an entity's number is its first node's id and a count

    private final SystemRuntime systemRuntime;
    private final MailContext mailContext;
    private final Database database;
    private final Lease lease;
    private final Committer committer;
    private final Reader reader;
    private final Sweeper sweeper;
    private final LogLimit logLimit;
    private final References references;
    private final Map<String, EntityHost> hosts = new ConcurrentHashMap<>();
    private final Map<String, Runnable> projections = new ConcurrentHashMap<>();
    private final UndoIds undoIds = new UndoIds();
    private final AtomicLong entityCount = new AtomicLong();
    private final AtomicLong copyBytes = new AtomicLong();
    private final AtomicInteger acquisitions = new AtomicInteger();
    private final AtomicInteger errands = new AtomicInteger();
    private final Closing closing = new Closing(this);
    private volatile @Nullable Placement placement;

    /** See {@link #afterEachHandler}. */
    volatile Consumer<Object> afterHandler = _ -> {};

    private DurableRuntime(
            SystemRuntime systemRuntime, Database database, String holder, boolean solo, Duration leaseLength) {
        this.systemRuntime = systemRuntime;
        this.database = database;
        mailContext = systemRuntime.mailContext();
        lease = new Lease(database, mailContext.scheduler(), holder, solo, leaseLength);
        committer = new Committer(mailContext, database, lease);
        reader = new Reader(mailContext, database);
        sweeper = new Sweeper(this);
        logLimit = new LogLimit(
                log, "problems of durable actors", mailContext.scheduler().timeouts());
        var local = new LocalReferences(mailContext);
        references = new StoredReferences(
                this, () -> Objects.requireNonNullElse(placement().references(), local));
    }

    /** Opens a store for this process alone. */
    public static DurableRuntime solo(ActorSystem system, Store store, Duration lease) {
        return open(system, store, lease, true, SingleNodePlacement::new);
    }

    /**
     * Opens a store, joins it, and closes with the system.
     *
     * @param placement is called once the tables are there, and before the node joins
     */
    public static DurableRuntime open(
            ActorSystem system,
            Store store,
            Duration lease,
            boolean solo,
            Function<DurableRuntime, Placement> placement) {
        if (lease.compareTo(Duration.ofMillis(100)) < 0 || lease.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("The lease must be from 100 ms to an hour, but got " + lease);
        }
        SystemRuntime systemRuntime = SystemRuntime.of(system);
        if (systemRuntime.mailContext().isClosing()) {
            throw new IllegalStateException("The actor system " + systemRuntime.name() + " is closed");
        }
        String holder = "the actor system " + systemRuntime.name() + " in process "
                + ManagementFactory.getRuntimeMXBean().getName();
        var node = new DurableRuntime(
                systemRuntime, StoreLocation.of(store).opener().apply(holder), holder, solo, lease);
        try {
            Migrations.migrate(node.database);
            node.start(placement.apply(node));
            systemRuntime.attach(node);
            return node;
        } catch (RuntimeException | Error e) {
            node.closing.disconnect();
            throw e;
        }
    }

    private void start(Placement chosen) {
        placement = chosen;
        committer.listen(new Committer.Listener() {
            @Override
            public void fenced() {
                if (!(chosen
                        instanceof
                        SingleNodePlacement)) { // a solo node's entities wait for it to join again, and load afresh
                    hosts().forEach(host -> {
                        var _ = host.abandon(_ -> true);
                    });
                }
            }

            @Override
            public void committed(int units, long bytes, long nanos) {
                Meter.of(mailContext).report(new MeterEvent.Commit(units, bytes, nanos));
                sweeper.committed();
            }

            @Override
            public void rolledBack() {
                hosts().forEach(host -> host.sweep.restart());
            }
        });
        committer.listen(chosen);
        committer.start();
        sweeper.start();
    }

    /** Returns the inside of a {@code Durable}. */
    public static DurableRuntime of(Durable durable) {
        return (DurableRuntime) INSIDE.get(Objects.requireNonNull(durable, "The Durable is null"));
    }

    /** Returns a public face for this node. */
    public Durable durable() {
        return Insides.wrap(Durable.class, this);
    }

    /** See {@link Durable#entities} and {@link Durable#client}. */
    public <T> DurableEntities<T> entities(EntityType<T> type, boolean hosted) {
        EntityDefinition definition = EntityDefinition.of(type);
        var _ = definition.codecs();
        EntityHost added = null;
        synchronized (hosts) {
            EntityHost known = hosts.get(definition.name());
            if (isClosing()) {
                throw new IllegalStateException("The store is closed");
            } else if (hosted && known == null) {
                added = new EntityHost(this, systemRuntime, definition);
                hosts.put(definition.name(), added);
            } else if (hosted && known != null && !known.definition().equals(definition)) {
                throw new IllegalArgumentException("Another entity type is registered as " + definition.name());
            }
        }
        if (added != null) {
            placement().registered(added);
        }
        return new StoredEntities<>(this, definition);
    }

    /** Returns the entities of a type that runs here. */
    public DurableEntities<?> entities(EntityHost host) {
        return new StoredEntities<>(this, host.definition());
    }

    /** Returns an entity's address, whether or not this node runs its type. */
    public <T> EntityPid<T> pid(EntityDefinition type, String id) {
        return new EntityPid<>(
                this,
                new Address(type.name(), Address.check(id, "id")),
                null,
                () -> type.codecs().messages());
    }

    /** Returns an entity's address. The codec is asked for only if this node does not run the type. */
    public EntityPid<Object> pid(Address address, @Nullable String messageId, Supplier<Codec<Object>> declared) {
        return new EntityPid<>(this, address, messageId, declared);
    }

    /** Returns what runs a type here, if anything does. */
    public @Nullable EntityHost host(String type) {
        return hosts.get(type);
    }

    /** Returns what runs each registered type. */
    public Collection<EntityHost> hosts() {
        return hosts.values();
    }

    /** Returns what stops each running projection, by name. They are stopped before the store closes. */
    public Map<String, Runnable> projections() {
        return projections;
    }

    /** Returns what knows the undos of workflows that are running here. */
    public UndoIds undoIds() {
        return undoIds;
    }

    /** Returns the inside of the system. */
    public SystemRuntime systemRuntime() {
        return systemRuntime;
    }

    /** Returns the system's post. */
    public MailContext mailContext() {
        return mailContext;
    }

    /** Returns the store. */
    public Database database() {
        return database;
    }

    /** Returns the lease. */
    public Lease lease() {
        return lease;
    }

    /** Returns the writer. */
    public Committer committer() {
        return committer;
    }

    /** Returns the reader. */
    public Reader reader() {
        return reader;
    }

    /** Returns how the store writes pids and replies. It gives all but durable pids to {@link Placement#references}. */
    public References references() {
        return references;
    }

    /** Returns whether stored mail and timers are no longer taken up. */
    public boolean isClosing() {
        return isClosed() || mailContext.isClosing();
    }

    /** Returns whether all mail is refused. */
    public boolean isClosed() {
        return closing.hasBegun();
    }

    /** Passes the actor to an action at the end of each handler, as part of it. A simulation injects its crashes so. */
    public void afterEachHandler(Consumer<Object> action) {
        afterHandler = action;
    }

    Placement placement() {
        return Objects.requireNonNull(placement);
    }

    Sweeper sweeper() {
        return sweeper;
    }

    LogLimit logLimit() {
        return logLimit;
    }

    long nowMillis() {
        return mailContext.scheduler().clock().now().toEpochMilli();
    }

    long newEntityNumber() {
        return (lease.node() << ENTITY_BITS) + entityCount.incrementAndGet();
    }

    int acquisitions() {
        return acquisitions.get();
    }

    void acquired() {
        acquisitions.incrementAndGet();
    }

    boolean borrow(int bytes) {
        return copyBytes.get() < COPY_BYTES && copyBytes.addAndGet(bytes) > 0;
    }

    void giveBack(int bytes) {
        copyBytes.addAndGet(-bytes);
    }

    void beginErrand() {
        errands.incrementAndGet();
    }

    void endErrand() {
        errands.decrementAndGet();
    }

    /** Wakes the receiver of a message that has been stored. The writer calls it. */
    void stored(OutgoingMessage send, long commit, int ordinal) {
        EntityHost host = hosts.get(send.to().type());
        if (host != null && host.owns(send.to().shard())) {
            if (isClosing()) {
                host.announce(send.to().id(), commit); // handled only if an ask comes after it
            } else {
                host.stored(send, commit, ordinal);
            }
        } else {
            wake(send.to(), commit);
        }
    }

    /** Tells an entity, wherever it runs, that it has mail from a commit. It never blocks. */
    void wake(Address entity, long commit) {
        placement()
                .route(entity, () -> {
                    throw new IllegalStateException("A wake-up holds no message");
                })
                .deliver(new Envelope(new Placement.WakeUp(commit), null), Target.NEVER_FULL, ThreadContext.current());
    }

    @Override
    public boolean isDrained() {
        return committer.isIdle() && errands.get() == 0;
    }

    @Override
    public void afterActorsStop() {
        closing.disconnect();
    }

    /** See {@link Durable#close}. */
    public void close() {
        closing.close();
    }

    /** Returns null while the node is being opened. */
    @Nullable
    Placement placementIfAny() {
        return placement;
    }

    /** Returns the hosts, with any that was being registered when closing began. */
    List<EntityHost> lastHosts() {
        synchronized (hosts) {
            return List.copyOf(hosts.values());
        }
    }
}
