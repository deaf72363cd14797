package dev.troupe.cluster.node;

import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.Topic;
import dev.troupe.cluster.ClusterEvent;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.net.Identity;
import dev.troupe.cluster.net.Transport;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.cluster.shard.Hosting;
import dev.troupe.cluster.shard.PlainHost;
import dev.troupe.cluster.shard.ShardSet;
import dev.troupe.core.cell.Attachment;
import dev.troupe.core.cell.EntityTable;
import dev.troupe.core.cell.SystemRuntime;
import dev.troupe.core.mail.Paths;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.schedule.Scheduler;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.entity.DurableRuntime;
import dev.troupe.durable.store.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The inside of a {@code Cluster}: it puts the parts together, and takes them apart in order. */
public final class ClusterNode implements Attachment {
    private static final Logger log = LoggerFactory.getLogger(ClusterNode.class);
    private static final Duration GRACE = Duration.ofSeconds(2); // for each step that waits on other nodes
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long UPKEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final SystemRuntime systemRuntime;
    private final ClusterSettings settings;
    private final Scheduler scheduler;
    private final LatestView views = new LatestView();
    private final Map<String, ShardSet> hosted = new ConcurrentHashMap<>();
    private final Exchange exchange;
    private final Transport transport;
    private final SocketAddress address;
    private final DurableRuntime durables;
    private final ClusterPlacement placement;
    private final Durable durable;
    private final LocalLease tenure;
    private final MemberTables tables;
    private final NameRegistry registry;
    private final Events events;
    private final Coordinator coordinator;
    private final Thread exitHook;
    private volatile @Nullable Thread upkeep;
    private boolean finished; // guarded by this

    private ClusterNode(SystemRuntime systemRuntime, Store store, ClusterSettings settings) throws IOException {
        this.systemRuntime = systemRuntime;
        this.settings = settings;
        scheduler = systemRuntime.mailContext().scheduler();
        exchange = new Exchange(systemRuntime.mailContext(), views, this::door);
        events = new Events(exchange);
        exitHook = new Thread(systemRuntime::close, "troupe-" + systemRuntime.name() + "-exit");
        var identity = new Identity();
        transport = new Transport(systemRuntime.name(), settings.listen(), identity, views, exchange::sessionOver);
        var opened = new AtomicReference<@Nullable ClusterPlacement>();
        try {
            address = Addresses.advertised(settings.advertise(), transport.address());
            durables = DurableRuntime.open(systemRuntime.system(), store, settings.lease(), false, runtime -> {
                MemberTables.migrate(runtime.database());
                var ownTenure = new LocalLease(
                        runtime.lease(), systemRuntime.mailContext().scheduler().timeouts(), settings.lease());
                var made = new ClusterPlacement(runtime, exchange, ownTenure, this::host, this::leaveAndFinish);
                opened.set(made);
                return made;
            });
        } catch (IOException | RuntimeException e) {
            transport.close();
            throw e;
        }
        placement = Objects.requireNonNull(opened.get());
        tenure = placement.tenure();
        durable = durables.durable();
        tables = new MemberTables(durables.database());
        registry = new NameRegistry(durables.database(), exchange, tenure);
        var self = new Coordinator.Self(systemRuntime.name(), address, identity);
        coordinator = new Coordinator(self, tenure, tables, views, transport, exchange, hosted, view -> {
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
        scheduler.forkPlatform("cluster", coordinator);
        upkeep = scheduler.fork(this::keepUp);
        if (settings.closeOnExit()) {
            Runtime.getRuntime().addShutdownHook(exitHook);
        }
        // Shards move here as soon as a type is registered, and their callers should not wait for a handshake too.
        await(() -> nodes().stream().allMatch(NodeInfo::reachable), GRACE);
    }

    /** Does what must go on while the coordinator waits for the database. */
    private void keepUp() {
        for (boolean held = true; !tenure.hasEnded(); scheduler.park(UPKEEP_NANOS)) {
            exchange.sweep();
            boolean before = held;
            held = tenure.isHeld() || tenure.hasEnded();
            if (!held) {
                placement.outage();
            }
            if (before && !held) {
                log.warn("Node {} could not renew its lease in time, and serves no shard until it has", id());
                hosted.values().forEach(shards -> shards.host().lapse());
            } else if (held && !before) {
                exchange.reroute();
                exchange.announceChange();
            }
        }
    }

    // ---- What users register

    /** Hosts plain entities. */
    public <T> Entities<T> host(String type, Class<T> messages, Function<String, Props<T>> byId) {
        Format format = formatOf(messages);
        EntityTable<T> table = systemRuntime.entities(type, byId);
        table.addressBy(id -> entity(type, id, format));
        host(new PlainHost(type, format, table));
        return id -> entity(type, id, format);
    }

    private void host(Hosting host) {
        hosted.put(host.type(), new ShardSet(host, exchange, views, tables, tenure::isHeldBy));
        views.refreshAndWait();
    }

    /** Reaches plain entities. */
    public <T> Entities<T> reach(String type, Class<T> messages) {
        Paths.checkName(type);
        Format format = formatOf(messages);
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
        return exchange.topic(Address.check(name, "name of a topic"), messages);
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

    private @Nullable LaneEndpoint door(String type, int shard) {
        ShardSet shards = hosted.get(type);
        return shards == null ? null : shards.door(shard);
    }

    private void checkOpen() {
        if (tenure.hasEnded()) {
            throw new IllegalStateException("Node " + id() + " has left the cluster");
        }
    }

    // ---- What users read

    /** Returns the incarnation. */
    public long id() {
        return exchange.self();
    }

    /** Returns the advertised address. */
    public SocketAddress address() {
        return address;
    }

    /** See {@code Cluster.isReady}. */
    public boolean isReady() {
        return !coordinator.isLeaving()
                && tenure.isHeldBy(id())
                && views.current().members().containsKey(id());
    }

    /** Returns the members. */
    public List<NodeInfo> nodes() {
        return events.nodes(views.current());
    }

    /** Returns the owners of a type's shards. */
    public Map<Integer, Long> owners(String type) {
        var owners = new TreeMap<Integer, Long>();
        views.current().shards().getOrDefault(type, Map.of()).forEach((shard, claim) -> {
            if (claim.owner() != View.NOBODY) {
                owners.put(shard, claim.owner());
            }
        });
        return Collections.unmodifiableMap(owners);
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
            await(() -> durables.isDrained() && isDrained() && !exchange.owesAnswers(), GRACE);
            finish();
        }
    }

    @Override
    public synchronized void leave() {
        if (!coordinator.isLeaving()) {
            coordinator.leave(settings.handoffTimeout());
            views.refreshAndWait();
            await(
                    () -> !tenure.isHeld() || hosted.values().stream().allMatch(ShardSet::isEmpty),
                    settings.handoffTimeout().plus(GRACE));
        }
    }

    @Override
    public boolean isDrained() {
        return exchange.mark(_ -> true).getAsBoolean();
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
        tenure.end();
        hosted.values().forEach(shards -> shards.host().lapse());
        exchange.refuseAll();
        await(exchange::isFlushed, GRACE);
        views.close();
        durables.close();
        hosted.keySet().forEach(systemRuntime::removeEntities);
        transport.close();
        exchange.close();
        systemRuntime.detach(this);
        Thread thread = upkeep;
        if (thread != null) {
            scheduler.unpark(thread);
        }
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        } catch (IllegalStateException exiting) {
            log.debug("The JVM is exiting", exiting);
        }
    }

    /** An interrupt does not cut the wait short, since that would fail calls. */
    private void await(BooleanSupplier condition, Duration limit) {
        boolean interrupted = false;
        for (long start = tenure.now(); !condition.getAsBoolean() && tenure.now() - start < limit.toNanos(); ) {
            interrupted |= Thread.interrupted();
            scheduler.park(LOOK_NANOS);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public String toString() {
        return "The cluster's node " + id();
    }
}
