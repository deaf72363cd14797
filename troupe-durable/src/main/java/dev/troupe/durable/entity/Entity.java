package dev.troupe.durable.entity;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Props;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.HeldAsks;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.dedup.Deduplicator;
import dev.troupe.durable.delivery.DeliveryContext;
import dev.troupe.durable.delivery.DueTimers;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.Inbox;
import dev.troupe.durable.delivery.InternalTask;
import dev.troupe.durable.delivery.Recipient;
import dev.troupe.durable.memory.MemoryAccount;
import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldOutput;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.Outbox;
import dev.troupe.durable.type.EntityDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One durable actor, from the first envelope until it leaves memory. It outlives the restarts of its {@link EntityActor}.
 * Turn owner only, except where a member says otherwise.
 */
public final class Entity implements Recipient {
    // I1: `state` is the stored state plus the turns that have been submitted, or null. A crash drops it.
    // I2: the entity reads the store, and leaves memory, only when its submitted turns have ended.
    // I3: once a turn is submitted, nothing throws out of it, since a crash would have its message handled again.

    /** A turn's work. */
    interface Handler<X extends Exception> {
        void run(DurableTurn turn) throws X;
    }

    final EntityContext context;
    final NodeContext node;
    final EntityDefinition type;
    final Pipes pipes = new Pipes();
    final EnvelopeOpener opener = new EnvelopeOpener(this);

    private final Address address;
    private final int shard;
    private final Inbox inbox;
    private final Outbox outbox;
    private final MemoryAccount memory;

    private volatile long snapshotDue = Long.MAX_VALUE; // the sweeper reads it
    private volatile @Nullable LocalActor<?> actor;
    private volatile boolean reloadQueued;
    private volatile boolean deleted; // and no message has come since
    private int lastEra; // an evicting thread reads it, and accepts a stale value
    private @Nullable LoadedState state;
    private @Nullable IndexKeys indexKeys; // of the instance, if the type has indexes
    private @Nullable Effects last;
    private int generation = -1; // of the writer, when the entity was read

    // Made on first use.
    private @Nullable Deduplicator deduplicator;
    private @Nullable DueTimers timers;
    private @Nullable HeldAsks heldAsks;

    /** Creates an entity that is not loaded. */
    public Entity(EntityContext context, String id) {
        this.context = context;
        node = context.delivery().node();
        type = context.delivery().type();
        address = new Address(type.name(), id);
        shard = address.shard();
        inbox = new Inbox(this, context.delivery());
        outbox = new Outbox(node);
        memory = new MemoryAccount(context.memory());
        lastEra = context.services().era();
    }

    /** Returns the entity behind a live actor. */
    public static Entity of(LocalActor<?> actor) {
        return requireNonNull(actor.attachment(Entity.class));
    }

    /** Returns how the core runs this entity. */
    public Props<Object> props() {
        var supervisor = new EntityActor.Restart(this);
        return Props.<Object>of(() -> new EntityActor(this, supervisor))
                .supervisor(supervisor)
                .passivateAfter(type.settings().idle);
    }

    @Override
    public @Nullable Object open(EntityEnvelope envelope) {
        lastEra = context.services().era();
        return opener.open(envelope);
    }

    @Override
    public void waitForNewerRelease(EntityEnvelope envelope, Throwable cause) {
        opener.waitForNewerRelease(envelope, cause);
    }

    @Override
    public void mailDiscarded() {
        opener.tryAgain();
    }

    // ---- The instance

    /** Returns whether there is an instance, and no commit has been lost since it was loaded. */
    boolean isCurrent() {
        return state != null && generation == node.committer().generation();
    }

    /** Notes the writer's generation from before the entity was read. */
    void wasReadIn(int writerGeneration) {
        generation = writerGeneration;
    }

    /** Takes an instance that has just been loaded. It blocks on the store if the type has indexes. */
    void setInstance(LoadedState loaded) {
        deleted = false;
        state = loaded;
        indexKeys = type.indexes().isEmpty() ? null : IndexKeys.reconcile(this, loaded);
        stateChanged(loaded);
    }

    /** Forgets the mail, timers and ids that were read from the store. */
    void forgetReads() {
        inbox.reset();
        leaveStored();
        if (deduplicator != null) {
            deduplicator.reset();
        }
    }

    /** Ends the instance. */
    void unload(AskException.Reason reason, String what, @Nullable Throwable cause) {
        state = null;
        snapshotDue = Long.MAX_VALUE;
        memory.setState(0);
        pipes.cancelAll();
        if (timers != null) {
            timers.dropPostponed();
        }
        if (deduplicator != null) {
            deduplicator.orphan();
        }
        if (heldAsks != null) {
            HeldAsks held = heldAsks;
            heldAsks = null;
            String text = address.path() + " " + what + " before it answered";
            HeldOutput giveUp = () -> held.release(reason, text, cause);
            if (!outbox.takes(List.of(giveUp), false)) { // behind the replies that are stored and have yet to leave
                giveUp.release();
            }
        }
    }

    // ---- Turns

    /** Runs a turn with its outputs held, and submits it. If this throws, nothing of the turn is stored. */
    <X extends Exception> void runTurn(DurableTurn turn, Handler<X> handler) throws X {
        ThreadContext thread = ThreadContext.current();
        boolean deleting;
        thread.holdOutputs(turn);
        try {
            handler.run(turn);
            Thread.interrupted(); // a handler that restores the flag must not end the runtime's own waits
            deleting = turn.complete();
            if (state != null) {
                state.record(turn.effects, context.services()::newEntityNumber);
            }
            if (deleting) {
                Deletion.prepare(this, state, turn.envelope, turn.effects);
            } else if (indexKeys != null && state != null && turn.effects.eventCount() > 0) {
                indexKeys.update(state.state(), turn.effects);
            }
        } catch (Throwable crash) {
            state = null;
            turn.crashed(crash);
            throw crash;
        } finally {
            thread.holdOutputs(null);
        }
        boolean emitted = turn.effects.eventCount() > 0;
        submit(turn.effects);
        thread.passedWorkOn();
        try {
            afterSubmit(deleting, emitted);
        } catch (RuntimeException | Error e) {
            RuntimeLoop.report(address.path(), e);
            generation = -1; // load afresh
        }
    }

    private void afterSubmit(boolean deleting, boolean emitted) {
        if (deleting) {
            deleted = true;
            opener.tryAgain();
            awaitStoredQuietly();
            deduplicator().reset();
            timers().leaveStored();
            unload(AskException.Reason.STOPPED, "was deleted", null);
        } else if (emitted && state != null) {
            if (type.storesState()) {
                context.feed().deleted(); // the row that this turn replaces
            }
            stateChanged(state);
            snapshotIfDue(); // after the turn, whose reply need not wait for a large state
        }
    }

    private void stateChanged(LoadedState loaded) {
        memory.setState(loaded.heapBytes() + (deduplicator == null ? 0 : deduplicator.heapBytes()));
        if (loaded.eventsSinceSnapshot() == 0) {
            snapshotDue = Long.MAX_VALUE;
        } else if (snapshotDue == Long.MAX_VALUE) {
            snapshotDue = node.nowMillis() + Target.nanos(type.settings().snapshotPeriod, "period") / 1_000_000;
        }
    }

    void snapshotIfDue() {
        if (state != null && state.eventsSinceSnapshot() >= type.settings().snapshotEvents) {
            snapshot();
        }
    }

    @Override
    public void snapshot() {
        if (state != null) {
            Effects effects = newEffects();
            state.snapshot(effects);
            stateChanged(state);
            submit(effects);
        }
    }

    @Override
    public Effects newEffects() {
        return new Effects(node, this, generation);
    }

    @Override
    public void submit(Effects effects) {
        if (!effects.isEmpty()) {
            last = effects;
            node.committer().submit(effects);
        }
    }

    @Override
    public void awaitStored() {
        if (last != null) {
            last.await(node.mailContext());
        }
    }

    /** Like {@link #awaitStored}, but an interrupt ends the wait only during a shutdown, and is not thrown. */
    void awaitStoredQuietly() {
        while (last != null
                && last.await(node.mailContext(), Target.FOREVER) != Wait.Outcome.OVER
                && !context.services().isClosing()) {
            Thread.interrupted();
        }
    }

    /** Holds the envelope's asks, which are not answered yet (G4). */
    void keepAsks(EntityEnvelope envelope) {
        AskHolder asks = envelope.asks();
        if (asks != null) {
            if (heldAsks == null) {
                heldAsks = new HeldAsks();
            }
            asks.keepIn(heldAsks);
        }
    }

    /** Ends the pipe or silences the timer that has this key. */
    void freeKey(String key) {
        pipes.cancel(key);
        if (timers != null) {
            timers.silence(key);
        }
    }

    @Override
    public void pushFront(List<Envelope> envelopes) {
        envelopes.forEach(actor()::adopt);
        actor().pushFront(envelopes);
    }

    @Override
    public void leaveStored() {
        inbox.leaveStored();
        if (timers != null) {
            timers.leaveStored();
        }
    }

    // ---- From any thread

    /** Has the state loaded again unprompted, which fails what waits on the lost one and restarts piped work. */
    @Override
    public void turnLost() {
        if (!reloadQueued) {
            reloadQueued = true;
            actor().deliver(
                            new InternalTask(EntityEnvelope.NO_HORIZON, _ -> reloadQueued = false, _ -> {}, () -> {}) {
                                @Override
                                public boolean startsEmptyEntity() {
                                    return !deleted;
                                }
                            },
                            Target.NEVER_FULL,
                            ThreadContext.current());
        }
    }

    @Override
    public void timerStored(long dueMillis) {
        context.delivery().pending().timerDue(dueMillis);
    }

    /** Returns whether anything keeps the entity in memory. From another thread it is only a hint. */
    public boolean isBusy() {
        Effects submitted = last;
        HeldAsks open = heldAsks;
        return (submitted != null && !submitted.getAsBoolean())
                || !pipes.isEmpty()
                || (open != null && open.hasAskers())
                || !outbox.isEmpty();
    }

    /** Returns whether the next message id will probably have to be looked up in the store. It is only a hint. */
    public boolean looksUpIds() {
        Deduplicator known = deduplicator;
        return known == null || !known.isFiltering();
    }

    /** Returns the runtime's era at the last envelope. */
    public int lastEra() {
        return lastEra;
    }

    /** Returns when the events so far should have a snapshot. */
    public long snapshotDue() {
        return snapshotDue;
    }

    /** Returns the entity's shard. */
    public int shard() {
        return shard;
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Outbox outbox() {
        return outbox;
    }

    @Override
    public DeliveryContext delivery() {
        return context.delivery();
    }

    @Override
    public MemoryAccount memory() {
        return memory;
    }

    LocalActor<?> actor() {
        return requireNonNull(actor);
    }

    DurablePid<Object> self() {
        return context.services().pid(type, address.id());
    }

    // ---- Its parts and its condition

    void started(LocalActor<?> live) {
        actor = live;
    }

    /** Returns null unless there is an instance. */
    @Nullable
    LoadedState loaded() {
        return state;
    }

    int generation() {
        return generation;
    }

    Deduplicator deduplicator() {
        if (deduplicator == null) {
            deduplicator = new Deduplicator(node, address, type);
        }
        return deduplicator;
    }

    @Override
    public Inbox inbox() {
        return inbox;
    }

    @Override
    public DueTimers timers() {
        if (timers == null) {
            timers = new DueTimers(this, context.delivery());
        }
        return timers;
    }

    @Override
    public boolean isHandingOver() {
        return !context.delivery().shards().owns(shard);
    }

    @Override
    public boolean isWindingUp() {
        return context.services().isClosing() || isHandingOver();
    }

    @Override
    public boolean isPaused() {
        return isWindingUp() || !context.services().isStarted();
    }

    @Override
    public boolean isBackingOff() {
        return opener.isBackingOff();
    }

    @Override
    public long backoff(int attempt) {
        double chance = node.mailContext().scheduler().random().nextDouble();
        return Target.nanos(type.settings().backoff.delay(attempt, chance), "backoff");
    }
}
