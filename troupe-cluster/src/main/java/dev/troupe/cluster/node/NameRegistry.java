package dev.troupe.cluster.node;

import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.RemotePid;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Row;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names for actors. A row belongs to an incarnation and goes with it. It is removed only by comparing the address in it,
 * which holds that incarnation, so a restarted or stale node cannot touch another's.
 */
public final class NameRegistry {
    private static final Logger log = LoggerFactory.getLogger(NameRegistry.class);
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(100), Duration.ofMillis(500));
    private static final Format UNTYPED = new Format.Refusing("it was not looked up with a message type");

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Entry(String messages, byte[] pid) {}

    /** A binding that was made through this node. */
    private record Own(Pid<?> pid, Codec<?> codec, Runnable unwatch) {}

    private final Database database;
    private final Exchange exchange;
    private final LocalLease lease;
    private final Semaphore connections = new Semaphore(2, true); // leaves the rest of the pool to the lease and writer
    private final Map<Class<?>, Codec<?>> codecs = new ConcurrentHashMap<>();
    private final Map<String, Own> own = new ConcurrentHashMap<>();
    private long incarnation; // the coordinator only

    NameRegistry(Database database, Exchange exchange, LocalLease lease) {
        this.database = database;
        this.exchange = exchange;
        this.lease = lease;
    }

    /** See {@code Cluster.bind}. */
    public <T> boolean bind(String name, Class<T> messages, Pid<T> pid) {
        return bind(Address.check(name, "name"), codec(messages), Target.of(pid));
    }

    private boolean bind(String name, Codec<?> codec, Target<?> pid) {
        byte[] bytes = exchange.pids().write(pid, Format.of(codec));
        long node = pid instanceof RemotePid<?> remote
                ? remote.node()
                : exchange.incarnations().self();
        while (true) {
            int inserted = run(session -> session.update("""
                    INSERT INTO troupe_name SELECT ?, id, ?, ? FROM troupe_node WHERE id = ?
                    ON CONFLICT DO NOTHING""", name, codec.name(), bytes, node));
            if (inserted == 0) {
                Optional<Entry> holder = live(name);
                if (holder.isEmpty()) {
                    checkAlive(node, pid);
                    continue;
                } else if (!read(holder.get()).equals(pid)) {
                    return false;
                }
            }
            keep(name, codec, pid, bytes);
            return true;
        }
    }

    private void checkAlive(long node, Pid<?> pid) {
        if (run(session -> session.select("SELECT id FROM troupe_node WHERE id = ?", Row::number, node))
                .isEmpty()) {
            throw new StoreException("Cannot bind " + pid.path() + ": its node " + node + " is no longer a member");
        }
    }

    /** Frees the name when the actor stops. An entity never stops for good. */
    private void keep(String name, Codec<?> codec, Target<?> pid, byte[] bytes) {
        boolean entity =
                pid instanceof ShardedPid<?> || pid instanceof DurablePid<?> || pid instanceof EntityTable.Address<?>;
        Runnable unwatch =
                entity ? () -> {} : pid.watch(_ -> exchange.mailContext().fork(() -> free(name, pid, bytes)));
        Own before = own.put(name, new Own(pid, codec, unwatch));
        if (before != null) {
            before.unwatch().run();
        }
    }

    private void free(String name, Target<?> pid, byte[] bytes) {
        forget(name, pid);
        persist(
                exchange.mailContext()::isClosing,
                () -> { // once the system closes, the row goes with the node
                    if (!(pid instanceof RemotePid<?> remote) || hasStopped(remote)) { // or only the link to it ended
                        delete(name, bytes);
                    }
                });
    }

    /** Does some work, again and again while the database fails, unless the work is no longer needed. */
    private void persist(BooleanSupplier needless, Runnable work) {
        BooleanSupplier giveUp = () -> lease.hasEnded() || needless.getAsBoolean();
        var retry = new Retry(exchange.mailContext().scheduler(), BACKOFF);
        while (!giveUp.getAsBoolean()) {
            try {
                work.run();
                return;
            } catch (StoreException e) {
                retry.pauseAfter(e, giveUp);
            }
        }
    }

    private void forget(String name, Pid<?> pid) {
        Own binding = own.get(name);
        if (binding != null && binding.pid().equals(pid) && own.remove(name, binding)) {
            binding.unwatch().run();
        }
    }

    /** See {@code Cluster.lookup}. */
    @SuppressWarnings("unchecked") // the stored names of the types are equal
    public <T> Optional<Pid<T>> lookup(String name, Class<T> messages) {
        Codec<?> codec = codec(messages);
        return live(Address.check(name, "name")).map(entry -> {
            if (!entry.messages().equals(codec.name())) {
                throw new IllegalArgumentException("The actor named " + Paths.quote(name) + " takes " + entry.messages()
                        + ", not " + codec.name());
            }
            return (Pid<T>) exchange.pids().read(entry.pid(), Format.of(codec));
        });
    }

    /** See {@code Cluster.unbind}. */
    public boolean unbind(String name, Pid<?> pid) {
        Objects.requireNonNull(pid, "The pid is null");
        boolean removed = find(Address.check(name, "name"))
                .filter(entry -> read(entry).equals(pid))
                .map(entry -> delete(name, entry.pid()))
                .orElse(false);
        forget(name, pid);
        return removed;
    }

    /** Binds this node's names again if it has rejoined, unless others have taken them meanwhile. */
    void follow(View view) {
        if (view.includesSelf() && view.self() != incarnation) {
            incarnation = view.self();
            own.forEach((name, binding) -> exchange.mailContext().fork(() -> rebind(name, binding)));
        }
    }

    private void rebind(String name, Own binding) {
        persist(() -> !binding.equals(own.get(name)), () -> {
            if (!bind(name, binding.codec(), Target.of(binding.pid()))) {
                forget(name, binding.pid());
                log.warn("{} lost the name {} while this node was declared dead", binding.pid(), Paths.quote(name));
            }
        });
    }

    /** Returns the name's row, unless its actor has stopped, in which case it deletes the row. */
    private Optional<Entry> live(String name) {
        Optional<Entry> entry = find(name);
        if (entry.isPresent() && hasStopped(read(entry.get()))) {
            delete(name, entry.get().pid());
            return Optional.empty();
        }
        return entry;
    }

    private boolean hasStopped(Pid<?> pid) {
        return Target.of(pid).isClosed()
                || (pid instanceof RemotePid<?> remote
                        && exchange.sessions().isConnected(remote.node())
                        && remote.hasStopped(PROBE_NANOS));
    }

    private Optional<Entry> find(String name) {
        return run(session -> session.select(
                        "SELECT messages, pid FROM troupe_name WHERE name = ?",
                        row -> new Entry(row.text(), row.bytes()),
                        name))
                .stream()
                .findFirst();
    }

    private boolean delete(String name, byte[] pid) {
        return run(session -> session.update("DELETE FROM troupe_name WHERE name = ? AND pid = ?", name, pid)) > 0;
    }

    private Pid<?> read(Entry entry) {
        return exchange.pids().read(entry.pid(), UNTYPED);
    }

    private Codec<?> codec(Class<?> messages) {
        return codecs.computeIfAbsent(
                Objects.requireNonNull(messages, "The message class is null"), Codec::forMessages);
    }

    private <R> R run(Database.Work<R> work) {
        connections.acquireUninterruptibly();
        try {
            return database.session(work);
        } finally {
            connections.release();
        }
    }
}
