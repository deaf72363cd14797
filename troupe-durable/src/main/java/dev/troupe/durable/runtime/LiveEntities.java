package dev.troupe.durable.runtime;

import static java.util.Objects.requireNonNull;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.Mailboxes;
import dev.troupe.durable.entity.Entity;
import dev.troupe.durable.memory.TypeShare;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/**
 * The entities of one type that are in memory, and the admission of more (D9). Any thread may call it.
 *
 * <p>An entity starts only while the type is under its {@code maxLive} and the budget has room. A local caller waits for
 * that. A network thread cannot wait, so its ask is parked here, and everything later for that entity lines up behind it.
 */
final class LiveEntities implements Mailboxes {
    // I1: while an id has a line in `parked`, nothing else reaches its mailbox, so each sender's order holds (G2).
    // I2: while `parked` is not empty, one thread is draining it.

    private static final int MOST_WAKING = 256; // an ask's reads queue behind theirs
    private static final int STARTING_BYTES = 8 << 10; // a blocked thread, and its first read
    private static final int KEPT_FOR_ASKS = 20; // as a fraction of maxLive
    private static final long PRUNE_NANOS = 100_000_000;

    private final NodeContext node;
    private final String type;
    private final int maxLive;
    private final TypeShare memory;
    private final Eviction eviction;
    private final Runnable wakeSweeper;
    private final EntityTable<Object> table;
    private final AtomicInteger starting = new AtomicInteger();
    private final SequencedMap<String, List<EntityEnvelope>> parked = new LinkedHashMap<>(); // guarded by itself
    private volatile boolean anyParked; // written under that lock

    LiveEntities(
            NodeContext node,
            EntityDefinition definition,
            TypeShare memory,
            Eviction eviction,
            Runnable wakeSweeper,
            EntityTable<Object> table) {
        this.node = node;
        type = definition.name();
        maxLive = definition.settings().maxLive;
        this.memory = memory;
        this.eviction = eviction;
        this.wakeSweeper = wakeSweeper;
        this.table = table;
    }

    /** Returns the core's address of an entity, for watching and stopping it. */
    Target<Object> address(String id) {
        return table.get(id);
    }

    List<LocalActor<?>> all() {
        return table.live().members();
    }

    /** Returns the id of the stored message whose turn an entity has begun last, or 0. */
    long mailInHand(String id) {
        LocalActor<?> actor = table.live().find(id);
        return actor == null ? 0 : Entity.of(actor).inbox().inHand();
    }

    /** Returns whether a sender should slow down. */
    boolean isFull(String id) {
        LocalActor<?> actor = table.live().find(id);
        return actor != null && actor.isFull();
    }

    /** Queues an ask. With a negative wait it never blocks. Returns false if the ask has become a dead letter. */
    boolean putAsk(String id, EntityEnvelope ask, long maxWaitNanos, ThreadContext context) {
        if (maxWaitNanos >= 0 && !mayStartForAsk(id)) {
            Wait.Outcome outcome =
                    node.mailContext().await("room among the live entities", maxWaitNanos, () -> mayStartForAsk(id));
            if (outcome != Wait.Outcome.OVER) {
                var full = new IllegalStateException(
                        table.live().size() >= maxLive
                                ? "All live entities of " + type + " are busy. Raise maxLive."
                                : "Busy entities fill the memory budget, so none of " + type
                                        + " can start. Raise the heap or Durable.memoryBudget.");
                ask.discard(
                        address(id),
                        outcome == Wait.Outcome.TIMEOUT
                                ? DeadLetter.Reason.MAILBOX_FULL
                                : DeadLetter.Reason.INTERRUPTED,
                        full);
                return false;
            }
        }
        return park(id, ask, maxWaitNanos < 0) || enqueue(id, ask, maxWaitNanos, context);
    }

    @Override
    public void put(String id, EntityEnvelope envelope) {
        if (!park(id, envelope, false)) {
            enqueue(id, envelope, Target.NEVER_FULL, ThreadContext.current());
        }
    }

    @Override
    public int backlog(String id) {
        LocalActor<?> actor = table.live().find(id);
        return actor == null ? NOT_LIVE : actor.backlog();
    }

    @Override
    public boolean mayWake(String id) {
        return table.live().find(id) != null || (starting.get() < MOST_WAKING && hasRoomForBackground());
    }

    @Override
    public boolean makeRoom() {
        if (hasRoomForBackground()) {
            return true;
        }
        evict();
        return false;
    }

    @Override
    public List<String> busyIds() {
        return all().stream()
                .map(Entity::of)
                .filter(Entity::isBusy)
                .map(entity -> entity.address().id())
                .toList();
    }

    /** Stops the entities of some shards. The result completes, on any thread, when they are gone. */
    CompletableFuture<Void> stop(IntPredicate shards, boolean afterMail) {
        synchronized (parked) {
            List.copyOf(parked.keySet()).stream()
                    .filter(id -> shards.test(Address.shardOf(id)))
                    .forEach(this::unpark);
        }
        var stopped = new CompletableFuture<Void>();
        var left = new AtomicInteger(1);
        Target.Watcher countDown = _ -> {
            if (left.decrementAndGet() == 0) {
                stopped.complete(null);
            }
        };
        for (LocalActor<?> actor : all()) {
            if (shards.test(Entity.of(actor).shard())) {
                left.incrementAndGet();
                actor.stop(afterMail, countDown);
            }
        }
        countDown.stopped(null);
        return stopped;
    }

    private int backgroundCap() {
        return maxLive - maxLive / KEPT_FOR_ASKS;
    }

    private boolean hasRoomForBackground() {
        return table.live().size() < backgroundCap() && memory.hasRoomForBackground() && !anyParked;
    }

    private boolean mayStartForAsk(String id) {
        return table.live().find(id) != null || makeRoomForAsk();
    }

    private boolean makeRoomForAsk() {
        if (table.live().size() < maxLive && memory.hasRoom()) {
            return true;
        }
        evict();
        return false;
    }

    private void evict() {
        if (table.live().size() >= backgroundCap()) {
            eviction.shrink(table.live(), backgroundCap() - 1 - maxLive / 10);
        }
        eviction.freeMemory();
    }

    /** Returns whether the envelope has joined its entity's line, which only an ask that may not wait can begin. */
    private boolean park(String id, EntityEnvelope envelope, boolean mayBeginLine) {
        if (!anyParked && (!mayBeginLine || mayStartForAsk(id))) {
            return false;
        }
        synchronized (parked) {
            List<EntityEnvelope> line = parked.get(id);
            if (line == null && (!mayBeginLine || table.live().find(id) != null)) {
                return false;
            } else if (line == null) {
                line = new ArrayList<>(1);
                parked.put(id, line);
            }
            line.add(envelope);
            if (!anyParked) {
                anyParked = true;
                node.mailContext()
                        .fork(() -> RuntimeLoop.run(
                                node.mailContext().scheduler(),
                                "the admission of " + type,
                                this::staysParked,
                                this::drain));
            }
            return true;
        }
    }

    private boolean staysParked() {
        synchronized (parked) {
            anyParked = !parked.isEmpty();
            return anyParked;
        }
    }

    private void drain() {
        boolean hasRoom = node.mailContext().await("room among the live entities", PRUNE_NANOS, this::makeRoomForAsk)
                == Wait.Outcome.OVER;
        synchronized (parked) {
            if (hasRoom && !parked.isEmpty()) {
                unpark(parked.firstEntry().getKey());
            } else {
                parked.forEach((id, line) -> line.removeIf(envelope -> dropIfAbandoned(id, envelope)));
                parked.values().removeIf(List::isEmpty);
            }
        }
    }

    private boolean dropIfAbandoned(String id, EntityEnvelope envelope) {
        if (envelope.isAbandoned()) {
            envelope.discard(address(id), DeadLetter.Reason.ABANDONED, null);
            return true;
        }
        return false;
    }

    private void unpark(String id) {
        for (EntityEnvelope envelope : requireNonNull(parked.remove(id))) {
            enqueue(id, envelope, Target.NEVER_FULL, ThreadContext.current());
        }
    }

    private boolean enqueue(String id, EntityEnvelope envelope, long maxWaitNanos, ThreadContext context) {
        LocalActor<?> actor = table.live().find(id);
        AskHolder asks = envelope.asks();
        IdLookup lookup = envelope.id();
        if (actor != null && asks != null) {
            actor.adopt(asks); // so that the asker's wait leads to this entity (G6)
        }
        LocalActor.Offer offer = actor == null ? LocalActor.Offer.RETIRED : actor.put(envelope, maxWaitNanos, context);
        boolean queued;
        if (actor != null && offer != LocalActor.Offer.RETIRED) {
            queued = offer == LocalActor.Offer.QUEUED || actor.refuse(envelope, offer);
        } else {
            eviction.nextEra();
            starting.incrementAndGet();
            memory.addOverhead(STARTING_BYTES);
            envelope.whenOpened(this::started);
            queued = table.get(id).deliver(envelope, maxWaitNanos, context);
        }
        if (queued && lookup != null && (actor == null || Entity.of(actor).looksUpIds())) {
            lookup.prefetch(node);
        }
        return queued;
    }

    private void started() {
        memory.addOverhead(-STARTING_BYTES);
        if (starting.decrementAndGet() == MOST_WAKING / 2) {
            wakeSweeper.run();
        }
    }
}
