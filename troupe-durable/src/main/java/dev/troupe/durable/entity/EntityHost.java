package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.Props;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.store.Address;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Runs the entities of one type, in the shards that this node owns. Any thread may call it. */
public final class EntityHost {
    private static final char FOREIGN = '0';
    private static final char OWNED = '1';
    private static final char DRAINING = 'd';
    private static final int MOST_COPIES = 4096; // per mailbox, which leaves room for asks
    private static final int MOST_STARTING = 1024; // each holds a thread while it loads
    private static final long ALL_PAGES_BYTES = 16 << 20;
    private static final long PAGE_BYTES = 256 << 10;
    private static final long EVICTION_GAP_NANOS = 1_000_000;

    final DurableRuntime node;
    final Sweep sweep;

    private final EntityDefinition definition;
    private final Supplier<Codec<Object>> messages;
    private final long snapshotVersion;
    private final EntityTable<Object> table;
    private final Map<String, Long> announced = new ConcurrentHashMap<>(); // each has one chore in its entity's mailbox
    private final Set<String> alarmed = ConcurrentHashMap.newKeySet(); // likewise
    private final AtomicInteger starting = new AtomicInteger();
    private final AtomicInteger era = new AtomicInteger();
    private final AtomicLong nextEviction;
    private volatile String shards = String.valueOf(FOREIGN).repeat(Address.SHARDS); // written under this lock

    EntityHost(DurableRuntime node, SystemRuntime systemRuntime, EntityDefinition definition) {
        this.node = node;
        this.definition = definition;
        EntityDefinition.Codecs codecs = definition.codecs();
        messages = codecs::messages;
        snapshotVersion = 31 * codecs.state().fingerprint() + definition.tuning().snapshotVersion;
        nextEviction = new AtomicLong(nanoTime());
        sweep = new Sweep(this);
        table = systemRuntime.entities(
                definition.name(),
                id -> new Entity(this, id),
                entity ->
                        Props.of(() -> entity.new Shell()).supervisor(entity).passivateAfter(definition.tuning().idle));
    }

    /** Returns the type. */
    public EntityDefinition definition() {
        return definition;
    }

    /** Returns the end of {@link Placement#route} on this node. It never blocks unless it is given time to wait. */
    public Target<Object> local(String id) {
        return new Local(id);
    }

    /** Returns whether this node owns the shard, and is not releasing it. */
    public boolean owns(int shard) {
        return shards.charAt(shard) == OWNED;
    }

    /** Starts to run these shards, with their stored mail and timers. No other node may still commit for them. */
    public void acquire(IntPredicate which) {
        node.acquired();
        mark(which, OWNED);
        sweep.restart();
    }

    /**
     * Gives up these shards. Nothing may be delivered to them from now on. Queued asks finish, and the stored mail that
     * was sent before them; the rest stays stored. Piped work is interrupted, and asks that are still open then fail.
     *
     * @return completes, on any thread, when their entities are gone and all of their turns have ended
     */
    public CompletableFuture<Void> release(IntPredicate which) {
        mark(shard -> which.test(shard) && owns(shard), DRAINING);
        return stop(which, true).thenCompose(_ -> abandon(which));
    }

    /** Gives up these shards at once. */
    public CompletableFuture<Void> abandon(IntPredicate which) {
        mark(which, FOREIGN);
        return stop(which, false);
    }

    CompletableFuture<Void> stop(IntPredicate which, boolean afterMail) {
        var stopped = new CompletableFuture<Void>();
        var left = new AtomicInteger(1);
        Target.Watcher countDown = _ -> {
            if (left.decrementAndGet() == 0) {
                stopped.complete(null);
            }
        };
        for (LocalActor<?> cell : cells()) {
            if (which.test(Entity.of(cell).shard)) {
                left.incrementAndGet();
                cell.stop(afterMail, countDown);
            }
        }
        countDown.stopped(null);
        return stopped;
    }

    private synchronized void mark(IntPredicate which, char state) {
        char[] next = shards.toCharArray();
        for (int shard = 0; shard < next.length; shard++) {
            next[shard] = which.test(shard) ? state : next[shard];
        }
        shards = new String(next);
    }

    /** Returns a character for each shard, which is 1 if it is owned. */
    String shards() {
        return shards;
    }

    boolean serves(int shard) {
        return shards.charAt(shard) != FOREIGN;
    }

    List<LocalActor<?>> cells() {
        return table.live().members();
    }

    long snapshotVersion() {
        return snapshotVersion;
    }

    EntityPid<Object> pid(Address address) {
        return new EntityPid<>(node, address, null, messages);
    }

    /** Returns how much of its mail an entity may read at once, so that all of them together stay within a bound. */
    long pageBytes() {
        return Math.clamp(ALL_PAGES_BYTES / (table.live().size() + 1), 1, PAGE_BYTES);
    }

    // ---- Waking entities. None of this blocks.

    /** Hands over a message that this node has just stored. */
    void stored(OutgoingMessage send, long commit, int ordinal) {
        String id = send.to().id();
        LocalActor<?> cell = table.live().find(id);
        if (cell == null && !mayStart()) {
            sweep.mailWaits();
        } else if (send.message() != null
                && (cell == null || cell.backlog() < MOST_COPIES)
                && announced(id) == 0
                && node.borrow(send.change().bytes())) {
            put(id, new Inbox.Delivery(node, send, commit, ordinal), Target.NEVER_FULL, ThreadContext.current());
        } else {
            announce(id, commit);
        }
    }

    /** Returns whether the entity is live, or there is room to wake it for stored mail or a timer. */
    boolean mayWake(String id) {
        return table.live().find(id) != null || mayStart();
    }

    /**
     * Tells an entity that it has mail from a commit, of which it gets no copy. The lock makes sure that the chore is in
     * the mailbox when this returns, even one that another thread made, so the caller's next ask comes behind it (G2).
     */
    void announce(String id, long commit) {
        node.committer().heardOf(commit);
        synchronized (announced) {
            boolean[] first = {false};
            announced.compute(id, (_, before) -> {
                first[0] = before == null;
                return before == null ? commit : Math.max(before, commit);
            });
            if (first[0]) {
                long horizon = node.committer().horizon();
                var chore = new InternalTask(horizon, entity -> takeAnnounced(entity, horizon), _ -> {}, () -> {
                    announced.remove(id);
                    sweep.mailWaits();
                });
                put(id, chore, Target.NEVER_FULL, ThreadContext.current());
            }
        }
    }

    /** What was announced after the chore was queued may not overtake the asks behind it, so it gets another chore. */
    private void takeAnnounced(Entity entity, long horizon) {
        Long commit = announced.remove(entity.address.id());
        if (commit != null) {
            entity.inbox.announced(commit);
            if (commit > horizon && !entity.isWindingUp()) {
                announce(entity.address.id(), commit);
            }
        }
    }

    /** Returns the highest commit that has been announced to the entity and not taken, or 0. */
    long announced(String id) {
        return announced.getOrDefault(id, 0L);
    }

    /** Tells an entity that a timer of its is due. */
    void alarm(String id) {
        if (alarmed.add(id)) {
            Runnable taken = () -> alarmed.remove(id);
            var chore = new InternalTask(
                    node.committer().horizon(),
                    _ -> taken.run(),
                    entity -> entity.alarms().ring(),
                    taken);
            put(id, chore, Target.NEVER_FULL, ThreadContext.current());
        }
    }

    private boolean put(String id, EntityEnvelope visit, long maxWaitNanos, ThreadContext context) {
        LocalActor<?> cell = table.live().find(id);
        if (cell != null && visit.asks != null) {
            cell.adopt(visit.asks); // so that the asker's wait leads to this entity (G6)
        }
        LocalActor.Offer offer = cell == null ? LocalActor.Offer.RETIRED : cell.put(visit, maxWaitNanos, context);
        boolean queued;
        if (cell != null && offer != LocalActor.Offer.RETIRED) {
            queued = offer == LocalActor.Offer.QUEUED || cell.refuse(visit, offer);
        } else {
            era.incrementAndGet();
            starting.incrementAndGet();
            visit.starting = this;
            queued = table.get(id).deliver(visit, maxWaitNanos, context);
        }
        if (queued && visit.key != null) {
            visit.lookup(node, visit.key);
        }
        return queued;
    }

    // ---- The cap on live entities

    /** Returns a number that rises with each entity that starts. It is the clock by which entities age. */
    int era() {
        return era.get();
    }

    void started() {
        if (starting.decrementAndGet() == MOST_STARTING / 2) {
            node.sweeper().wake();
        }
    }

    private boolean mayStart() {
        return starting.get() < MOST_STARTING && table.live().size() < definition.tuning().maxLive;
    }

    /** Returns whether another entity may start. If not, it has the tenth that has been idle longest passivated. */
    boolean makeRoom() {
        int cap = definition.tuning().maxLive;
        int live = table.live().size();
        if (live < cap) {
            return true;
        }
        long start = nanoTime();
        long due = nextEviction.get();
        if (start - due >= 0 && nextEviction.compareAndSet(due, start + 1000 * EVICTION_GAP_NANOS)) {
            record Aged(LocalActor<?> cell, int age) {}
            int now = era();
            cells().stream()
                    .filter(cell -> cell.isIdle() && !Entity.of(cell).isBusy())
                    .map(cell -> new Aged(cell, now - Entity.of(cell).lastEra))
                    .sorted(Comparator.comparingInt(Aged::age).reversed())
                    .limit(live - cap + 1L + cap / 10)
                    .forEach(aged -> aged.cell().passivate());
            long end = nanoTime();
            nextEviction.set(end + Math.max(EVICTION_GAP_NANOS, 2 * (end - start)));
        }
        return false;
    }

    private long nanoTime() {
        return node.mailContext().scheduler().timeouts().nanoTime();
    }

    private final class Local extends Target<Object> {
        private final String id;

        Local(String id) {
            this.id = id;
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            if (envelope.message() instanceof Placement.WakeUp(long commit)) {
                node.committer().heardOf(commit);
                if (mayWake(id)) {
                    announce(id, commit);
                } else {
                    sweep.mailWaits();
                }
                return true;
            }
            var request = new AskEnvelope((AskHolder) envelope, node.committer().horizon());
            if (envelope.message() instanceof Placement.Identified(Object message, String messageId)) {
                try {
                    request.key = OutgoingMessage.keyOf(
                            new Address(definition.name(), id), messages.get(), message, messageId);
                } catch (IllegalArgumentException e) {
                    envelope.discard(this, DeadLetter.Reason.UNREACHABLE, e);
                    return false;
                }
            }
            if (table.live().find(id) == null && !makeRoom() && maxWaitNanos >= 0) {
                var outcome = Completion.poll(
                        mailContext(),
                        "room among the live entities",
                        maxWaitNanos,
                        () -> table.live().find(id) != null || makeRoom());
                if (outcome != Wait.Outcome.OVER) {
                    var full = new IllegalStateException(
                            "All live entities of " + definition.name() + " are busy. Raise maxLive.");
                    boolean late = outcome == Wait.Outcome.TIMEOUT;
                    envelope.discard(this, late ? DeadLetter.Reason.MAILBOX_FULL : DeadLetter.Reason.INTERRUPTED, full);
                    return false;
                }
            }
            return put(id, request, maxWaitNanos, context);
        }

        @Override
        public void stop(boolean afterMail, Watcher watcher) {
            table.get(id).stop(afterMail, watcher);
        }

        @Override
        public Runnable watch(Watcher watcher) {
            return table.get(id).watch(watcher);
        }

        @Override
        public int backlog() {
            return table.get(id).backlog();
        }

        @Override
        public boolean isFull() {
            LocalActor<?> cell = table.live().find(id);
            return cell != null && cell.isFull();
        }

        @Override
        public boolean isClosed() {
            return node.isClosed();
        }

        @Override
        public MailContext mailContext() {
            return node.mailContext();
        }

        @Override
        public String path() {
            return new Address(definition.name(), id).path();
        }
    }
}
