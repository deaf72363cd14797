package dev.troupe.cluster.node;

import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.Topic;
import dev.troupe.cluster.ClusterEvent;
import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.net.Transport;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.cluster.shard.HostedTypes;
import dev.troupe.cluster.shard.Hosting;
import dev.troupe.cluster.shard.PlainHost;
import dev.troupe.cluster.shard.ShardSet;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The inside of a {@code Cluster}: it puts the parts together, and takes them apart in order. */
public final class ClusterNode implements SystemExtension, ClusterStatus.Source {
    private static final Logger log = LoggerFactory.getLogger(ClusterNode.class);
    private static final String OWNER = "the cluster"; // of the names of entity types
    private static final Duration GRACE = Duration.ofSeconds(2); // for each step that waits on other nodes
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final SystemRuntime systemRuntime;
    private final ClusterSettings settings;
    private final Scheduler scheduler;
    private final HostedTypes hosted = new HostedTypes();
    private final LatestView views;
    private final LocalLease lease;
    private final Exchange exchange;
    private final Transport transport;
    private final SocketAddress address;
    private final DurableExtension durables;
    private final Durable durable;
    private final NameRegistry registry;
    private final NodeStatus status;
    private final Events events;
    private final Coordinator coordinator;
    private final Thread exitHook;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private boolean finished; // guarded by this

    private ClusterNode(SystemRuntime systemRuntime, Store store, ClusterSettings settings) throws IOException {
        this.systemRuntime = systemRuntime;
        this.settings = settings;
        MailContext mailContext = systemRuntime.mailContext();
        scheduler = mailContext.scheduler();
        views = new LatestView(mailContext);
        lease = new LocalLease(scheduler.timeouts(), settings.lease());
        exchange = new Exchange(mailContext, systemRuntime.topics().reserve("Cluster.topic"), views, hosted);
        status = new NodeStatus(views, lease, exchange, hosted);
        events = new Events(mailContext, status::describe);
        exitHook = new Thread(systemRuntime::close, "troupe-" + systemRuntime.name() + "-exit");
        transport =
                Transport.open(systemRuntime.name(), settings.listen(), scheduler, views, exchange.sessions()::open);
        try {
            address = Addresses.advertised(settings.advertise(), transport.address());
            durables = DurableExtension.openShared(systemRuntime.system(), store, settings.lease(), runtime -> {
                MemberTables.migrate(runtime.database());
                return new ClusterPlacement(runtime, exchange, lease, hosted, this::host, this::leaveAndFinish);
            });
        } catch (IOException | RuntimeException e) {
            transport.close();
            exchange.close();
            throw e;
        }
        durable = durables.durable();
        registry = new NameRegistry(durables.database(), exchange, lease);
        var self = new Coordinator.Self(systemRuntime.name(), address);
        coordinator = new Coordinator(self, lease, durables.database(), views, transport, exchange, hosted, view -> {
            events.follow(view);
            registry.follow(view);
        });
    }

    /** See {@code Cluster.join}. */
    public static ClusterNode join(SystemRuntime systemRuntime, Store store, ClusterSettings settings) {
        ClusterNode node;
        try {
            node = new ClusterNode(systemRuntime, store, settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        try {
            node.start();
            return node;
        } catch (RuntimeException e) {
            node.finish();
            throw e;
        }
    }

    private void start() {
        coordinator.look();
        systemRuntime.attach(this);
        threads.add(scheduler.forkPlatform("cluster", coordinator));
        threads.add(scheduler.fork(new Upkeep(lease, exchange, hosted)));
        closeOnExit(settings.closeOnExit());
        // Shards move here as soon as a type is registered, and their callers should not wait for a handshake too.
        await(
                () -> status.nodes().stream()
                        .allMatch(
                                node -> node.reachable() || exchange.sessions().isDown(node.id())),
                GRACE);
    }

    /** See {@code Cluster.closeOnExit}. */
    public void closeOnExit(boolean close) {
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
            if (close && !lease.hasEnded()) {
                Runtime.getRuntime().addShutdownHook(exitHook);
            }
        } catch (IllegalStateException exiting) {
            log.debug("The JVM is exiting", exiting);
        }
    }

    // ---- What users register

    /** Hosts plain entities. */
    public <T> Entities<T> host(String type, Class<T> messages, Function<String, Props<T>> byId) {
        Format format = formatOf(messages);
        systemRuntime.reserveEntityType(Paths.checkName(type), OWNER);
        EntityTable<T> table = systemRuntime.entities(type, byId);
        table.addressBy(id -> entity(type, id, format));
        host(new PlainHost(type, format, table));
        return id -> entity(type, id, format);
    }

    private void host(Hosting host) {
        hosted.add(new ShardSet(host, exchange, new MemberTables(durables.database()), lease));
        views.refreshAndWait();
    }

    /** Reaches plain entities. */
    public <T> Entities<T> reach(String type, Class<T> messages) {
        Format format = formatOf(messages);
        systemRuntime.reserveEntityType(Paths.checkName(type), OWNER);
        return id -> entity(type, id, format);
    }

    private <T> Target<T> entity(String type, String id, Format format) {
        return new ShardedPid<>(exchange, new Address(type, Address.check(id, "id")), format);
    }

    private Format formatOf(Class<?> messages) {
        checkOpen();
        return Format.of(Codec.forMessages(Objects.requireNonNull(messages, "The message class is null")));
    }

    /** Returns a topic, which is made on first use. */
    public <T> Topic<T> topic(String name, Class<T> messages) {
        checkOpen();
        Objects.requireNonNull(messages, "The message class is null");
        return exchange.topics().get(Address.check(name, "name of a topic"), messages);
    }

    /** Returns the names. */
    public NameRegistry registry() {
        checkOpen();
        return registry;
    }

    /** Returns the durable entities. */
    public Durable durable() {
        return durable;
    }

    private void checkOpen() {
        if (lease.hasEnded()) {
            throw new IllegalStateException("Node " + status.id() + " has left the cluster");
        }
    }

    // ---- What users read

    @Override
    public ClusterStatus status() {
        return status;
    }

    /** Returns the advertised address. */
    public SocketAddress address() {
        return address;
    }

    /** See {@code Cluster.isReady}. */
    public boolean isReady() {
        return !coordinator.isLeaving()
                && status.holdsLease()
                && views.current().includesSelf();
    }

    /** Adds a listener, and returns what removes it. */
    public Runnable subscribe(Consumer<? super ClusterEvent> listener) {
        return events.subscribe(listener);
    }

    // ---- Leaving

    /** Leaves while the system goes on. An actor only begins that, since it may be what the handoff waits for. */
    public void close() {
        if (ThreadContext.current().isInside(systemRuntime.mailContext())) {
            scheduler.forkPlatform("leaver", this::leaveAndFinish);
        } else {
            leaveAndFinish();
        }
    }

    private synchronized void leaveAndFinish() {
        if (!finished) {
            leave();
            exchange.refuseAll();
            await(
                    () -> durables.isDrained()
                            && isDrained()
                            && !exchange.sessions().owesAnswers(),
                    GRACE);
            finish();
        }
    }

    @Override
    public synchronized void leave() {
        if (!coordinator.isLeaving()) {
            coordinator.leave(settings.handoffTimeout());
            views.refreshAndWait();
            await(
                    () -> !lease.isHeld() || hosted.all().stream().allMatch(ShardSet::isEmpty),
                    settings.handoffTimeout().plus(GRACE));
        }
    }

    @Override
    public boolean isDrained() {
        return exchange.lanes().whenSettled(_ -> true).getAsBoolean();
    }

    @Override
    public boolean isAtRest() {
        return isDrained() && exchange.sessions().isFlushed();
    }

    @Override
    public void afterActorsStop() {
        finish();
    }

    /** Others learn that this node is gone only after they have had its last answers and refusals. */
    private synchronized void finish() {
        if (finished) {
            return;
        }
        finished = true;
        lease.end();
        hosted.all().forEach(shards -> shards.host().lapse());
        exchange.refuseAll();
        await(exchange.sessions()::isFlushed, GRACE);
        views.close();
        durables.close();
        hosted.all()
                .forEach(shards -> systemRuntime.removeEntities(shards.host().type()));
        systemRuntime.releaseEntityTypes(OWNER);
        transport.close();
        exchange.close();
        systemRuntime.detach(this);
        threads.forEach(scheduler::unpark);
        closeOnExit(false);
    }

    /** An interrupt does not cut the wait short, since that would fail calls. */
    private void await(BooleanSupplier condition, Duration limit) {
        boolean interrupted = false;
        for (long start = lease.now(), waited = 0;
                !condition.getAsBoolean() && waited < limit.toNanos();
                waited = lease.now() - start) {
            interrupted |= Thread.interrupted();
            scheduler.park(Math.clamp(waited / 8, LOOK_NANOS, 25 * LOOK_NANOS));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public String toString() {
        return "The cluster's node " + status.id();
    }
}
