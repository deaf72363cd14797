package dev.troupe.durable.entity;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.Context;
import dev.troupe.Decision;
import dev.troupe.Failure;
import dev.troupe.Supervisor;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.HeldAsks;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Journal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One durable actor, for as long as it has a cell. It is that cell's supervisor, which is the one part of a cell that
 * outlives a restart. Turn owner only, except where it says otherwise.
 */
final class Entity implements Supervisor {
    // I1: `memory` is the stored state plus the turns that have been submitted, or null. A crash drops it.
    // I2: the entity reads the store, and its cell retires, only when its submitted turns have ended.
    private static final Logger log = LoggerFactory.getLogger(Entity.class);
    private static final long LONGEST_REST_MILLIS = 60_000;

    /** A turn's work. */
    interface Handler<X extends Exception> {
        void run(DurableTurn turn) throws X;
    }

    final EntityHost host;
    final DurableRuntime node;
    final Address address;
    final int shard;
    final Inbox inbox = new Inbox(this);
    final Outbox outbox;
    final Pipes pipes = new Pipes();

    /** When a snapshot is due. The sweeper reads it. */
    volatile long snapshotDue = Long.MAX_VALUE;

    /** The host's {@link EntityHost#era} at the last visit. An evicting thread reads it, and accepts a stale value. */
    int lastEra;

    private volatile @Nullable LocalActor<?> cell;
    private volatile boolean reloadQueued;
    private @Nullable LoadedState memory;
    private @Nullable Effects last;
    private int generation = -1;
    private long restartDelayNanos;
    private int failedLoads;
    private long restUntil;

    // Made on first use.
    private @Nullable Deduplicator claims;
    private @Nullable DueTimers alarms;

    private @Nullable HeldAsks asks;

    Entity(EntityHost host, String id) {
        this.host = host;
        node = host.node;
        address = new Address(host.definition().name(), id);
        shard = address.shard();
        outbox = new Outbox(node);
        lastEra = host.era();
    }

    static Entity of(LocalActor<?> cell) {
        return Objects.requireNonNull(cell.attachment(Entity.class));
    }

    static String describe(Throwable cause) {
        try {
            return String.valueOf(cause instanceof StoreException ? cause.getMessage() : cause.toString());
        } catch (RuntimeException unprintable) {
            return cause.getClass().getName();
        }
    }

    /** Any thread, once the entity has started. */
    LocalActor<?> cell() {
        return Objects.requireNonNull(cell);
    }

    /** Any thread. */
    EntityPid<Object> self() {
        return host.pid(address);
    }

    LoadedState memory() {
        return Objects.requireNonNull(memory);
    }

    int generation() {
        return generation;
    }

    Deduplicator claims() {
        if (claims == null) {
            claims = new Deduplicator(this);
        }
        return claims;
    }

    DueTimers alarms() {
        if (alarms == null) {
            alarms = new DueTimers(this);
        }
        return alarms;
    }

    boolean isHandingOver() {
        return !host.owns(shard);
    }

    /** Returns whether the entity should leave what is stored for its next owner. */
    boolean isWindingUp() {
        return node.isClosing() || isHandingOver();
    }

    /** Returns whether it could not be loaded just now. Only an ask tries again before the rest is over. */
    boolean isResting() {
        return failedLoads > 0 && node.nowMillis() < restUntil;
    }

    // ---- Visits and turns

    /** Returns the message for the handler, or null if the visit is settled or put off. */
    @Nullable
    Object open(EntityEnvelope visit) {
        lastEra = host.era();
        if (!visit.enter(this)) {
            return null;
        }
        outbox.awaitRoom();
        node.committer().awaitRoom(Target.FOREVER);
        try {
            if (memory == null || generation != node.committer().generation()) {
                load(visit);
            }
        } catch (Throwable cause) {
            cannotGoOn(visit, cause);
            return null;
        }
        try {
            return inbox.goesFirst(visit) ? null : visit.arrive(this);
        } catch (StoreException cause) {
            cannotGoOn(visit, cause);
            return null;
        }
    }

    private void load(EntityEnvelope visit) throws Exception {
        awaitStored();
        unload(AskException.Reason.UNREACHABLE, "lost its uncommitted turns", null);
        int current = node.committer().generation();
        if (!host.serves(shard)) {
            throw new StoreException("This node does not own " + address.path());
        }
        boolean first = generation < 0;
        boolean fresh = current != generation;
        if (fresh) {
            inbox.reset();
            leaveStored();
            if (claims != null) {
                claims.reset();
            }
        }
        Journal.Head head = head();
        if (fresh) {
            inbox.loaded(head.lastMail(), visit);
            generation = current;
        }
        LoadedState loaded = new LoadedState(this, head);
        memory = loaded;
        runTurn(null, loaded.actor::recovered);
        if (memory == null) { // it has deleted itself
            memory = new LoadedState(this, head());
        }
        if (first && memory().isSnapshotDue()) {
            snapshot(); // not on later loads, which a snapshot that cannot be stored would cause without end
        }
        failedLoads = 0;
    }

    Journal.Head head() {
        return node.reader()
                .read(Journal.HEAD, address.type(), address.id(), host.snapshotVersion())
                .getFirst();
    }

    private void cannotGoOn(EntityEnvelope visit, Throwable cause) {
        unload(AskException.Reason.STOPPED, "stopped", cause);
        leaveStored();
        restUntil = node.nowMillis() + Math.min(LONGEST_REST_MILLIS, 100L << Math.min(failedLoads++, 10));
        if (!isWindingUp() && node.logLimit().allows()) {
            log.error("{} is stopped, and its stored mail waits: {}", address.path(), describe(cause), cause);
        }
        visit.refuse(this, cause);
    }

    /** Runs a turn with its outputs held, and submits it. */
    <X extends Exception> void runTurn(@Nullable EntityEnvelope visit, Handler<X> handler) throws X {
        ThreadContext thread = ThreadContext.current();
        DurableTurn turn = visit == null ? new DurableTurn(this, null, thread) : visit.turn(this, thread);
        boolean deleting;
        thread.holdOutputs(turn);
        try {
            handler.run(turn);
            deleting = turn.complete();
        } catch (Throwable crash) {
            memory = null;
            turn.crashed(crash);
            throw crash;
        } finally {
            thread.holdOutputs(null);
        }
        if (deleting) {
            Deletion.finish(this, memory, visit, turn.effects);
            failedLoads = 0;
        } else {
            boolean emitted = turn.effects.eventCount() > 0;
            memory().record(turn.effects);
            submit(turn.effects);
            if (emitted && memory().isSnapshotDue()) {
                snapshot(); // after the turn, whose reply need not wait for a large state
            }
        }
    }

    /** Puts visits ahead of the mailbox, in this order. */
    void pushFront(List<Envelope> visits) {
        visits.forEach(cell()::adopt);
        cell().pushFront(visits);
    }

    Effects newEffects() {
        return new Effects(node, this, generation);
    }

    void submit(Effects effects) {
        if (!effects.isEmpty()) {
            last = effects;
            node.committer().submit(effects);
        }
    }

    /** Blocks until the submitted turns have ended. */
    void awaitStored() {
        if (last != null) {
            last.await(node.mailContext());
        }
    }

    /** Leaves the mail and the timers that have been read in the store, for the sweeper to find. */
    void leaveStored() {
        inbox.leaveStored();
        if (alarms != null) {
            alarms.leaveStored();
        }
    }

    /** Has a lost state loaded with no prompt, which fails what waits on it, and restarts piped work. Any thread. */
    void reload() {
        if (!reloadQueued) {
            reloadQueued = true;
            var reload = new InternalTask(EntityEnvelope.NO_HORIZON, _ -> reloadQueued = false, _ -> {}, () -> {});
            cell().deliver(reload, Target.NEVER_FULL, ThreadContext.current());
        }
    }

    /** Takes a snapshot, if there are events since the last. */
    void snapshot() {
        Effects effects = newEffects();
        memory().snapshot(effects);
        submit(effects);
    }

    // ---- What belongs to an instance

    /** Holds the visit's asks, which are not answered yet (G4). */
    void keepAsks(EntityEnvelope visit) {
        if (visit.asks != null) {
            if (asks == null) {
                asks = new HeldAsks();
            }
            visit.asks.keepIn(asks);
        }
    }

    /** Ends whatever has this key. */
    void freeKey(String key) {
        pipes.cancel(key);
        if (alarms != null) {
            alarms.silence(key);
        }
    }

    /** Returns how long to wait after a crash, in nanoseconds. */
    long backoff(int attempt) {
        double chance = node.mailContext().scheduler().random().nextDouble();
        return Target.nanos(host.definition().tuning().backoff.delay(attempt, chance), "backoff");
    }

    /** Ends the instance. */
    void unload(AskException.Reason reason, String what, @Nullable Throwable cause) {
        memory = null;
        snapshotDue = Long.MAX_VALUE;
        pipes.cancelAll();
        if (claims != null) {
            claims.orphan();
        }
        if (asks != null) {
            HeldAsks held = asks;
            asks = null;
            String text = address.path() + " " + what + " before it answered";
            Effects.Output giveUp = () -> held.release(reason, text, cause);
            if (!outbox.takes(List.of(giveUp), false)) { // behind the replies that are stored and have yet to leave
                giveUp.release();
            }
        }
    }

    /** Returns whether anything keeps the entity in memory. From another thread it is only a hint. */
    boolean isBusy() {
        Effects submitted = last;
        HeldAsks open = asks;
        return (submitted != null && !submitted.getAsBoolean())
                || !pipes.isEmpty()
                || (open != null && open.hasAskers())
                || !outbox.isEmpty();
    }

    @Override
    public Decision decide(Failure failure) {
        awaitQuietly();
        if (!pipes.isEmpty()) {
            reload();
        }
        unload(AskException.Reason.CRASHED, "restarted", failure.cause());
        Duration delay = Duration.ofNanos(restartDelayNanos);
        restartDelayNanos = 0;
        return Decision.restart(delay);
    }

    private void awaitQuietly() {
        if (last != null) {
            last.await(node.mailContext(), Target.FOREVER); // only a shutdown interrupts it
        }
    }

    /** The entity as the core sees it. */
    final class Shell implements Actor<Object>, LocalActor.Busy {
        @Override
        public void started(Context<Object> ctx) {
            cell = ThreadContext.current().actor();
        }

        @Override
        public void receive(Context<Object> ctx, Object message) throws Exception {
            var visit = (EntityEnvelope)
                    Objects.requireNonNull(ThreadContext.current().envelope());
            try {
                runTurn(visit, turn -> {
                    memory().actor.receive(turn, message);
                    node.afterHandler.accept(memory().actor);
                });
            } catch (Throwable crash) {
                restartDelayNanos = visit.crashed(Entity.this, crash);
                throw crash;
            }
        }

        @Override
        public void stopped(Context<Object> ctx) {
            awaitQuietly();
            if (cell().isClosed()) {
                unload(AskException.Reason.STOPPED, "stopped", null);
            }
        }

        @Override
        public boolean isBusy() {
            return Entity.this.isBusy();
        }
    }
}
