package dev.troupe.durable.runtime;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.client.Router;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.delivery.BacklogScanner;
import dev.troupe.durable.delivery.CopyAllowance;
import dev.troupe.durable.delivery.DeliveryContext;
import dev.troupe.durable.delivery.DiscardedMail;
import dev.troupe.durable.delivery.InternalTask;
import dev.troupe.durable.delivery.OwnedShards;
import dev.troupe.durable.delivery.PendingWork;
import dev.troupe.durable.delivery.Recipient;
import dev.troupe.durable.delivery.WakeUps;
import dev.troupe.durable.entity.AskEnvelope;
import dev.troupe.durable.entity.Entity;
import dev.troupe.durable.entity.EntityContext;
import dev.troupe.durable.memory.TypeShare;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.spi.TypeInspection;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.store.FeedPruner;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** Runs the entities of one type, in the shards that this node owns. Any thread may call it. */
final class EntityHost implements HostedType {
    /**
     * What the hosts of one node share.
     *
     * @param takeovers counts how often the node has acquired shards
     */
    record Shared(
            SystemRuntime systemRuntime,
            NodeContext node,
            Database database,
            Eviction eviction,
            CopyAllowance copies,
            AtomicInteger takeovers,
            SuspectTracker suspects,
            EntityContext.NodeServices services,
            Runnable wakeSweeper,
            Router router) {}

    final EntityDefinition type;
    final OwnedShards shards;
    final PendingWork pending;
    final WakeUps wakeUps;
    final LiveEntities live;
    final BacklogScanner scanner;
    final FeedPruner feed;
    final IndexFiller indexes;

    private final Shared shared;
    private final DurableEntities<?> api;
    private final EntityContext context;

    EntityHost(Shared shared, EntityDefinition type, DurableEntities<?> api) {
        this.shared = shared;
        this.type = type;
        this.api = api;
        shards = new OwnedShards(shared.takeovers());
        pending = new PendingWork(shared.wakeSweeper());
        feed = new FeedPruner(type.name(), type.storesState());
        indexes = new IndexFiller(
                shared.node(),
                shared.database(),
                shared.router(),
                type,
                () -> ownsFirstShard()
                        && shared.services().isStarted()
                        && !shared.services().isClosing());
        EntityTable<Object> table = shared.systemRuntime().entities(type.name(), this::newEntity, Entity::props);
        TypeShare memory = shared.eviction().budget().newShare();
        live = new LiveEntities(shared.node(), type, memory, shared.eviction(), shared.wakeSweeper(), table);
        wakeUps = new WakeUps(shared.node(), live, pending, shared.copies());
        var delivery = new DeliveryContext(
                shared.node(), type, shards, pending, wakeUps, new DiscardedMail(), shared.router()::placement);
        scanner = new BacklogScanner(delivery, live);
        context = new EntityContext(delivery, memory, feed, shared.suspects(), shared.services());
        shared.eviction().watch(table.live());
        addGauge(StoreGauge.Kind.STORED_MAIL, () -> (double) inspection().countMail("", Long.MAX_VALUE));
        addGauge(
                StoreGauge.Kind.STORED_DEAD_LETTERS, () -> (double) inspection().countDeadLetters("", Long.MAX_VALUE));
    }

    private void addGauge(StoreGauge.Kind kind, DoubleSupplier count) {
        var gauge = new StoreGauge(new StoreGauge.Id(kind, type.name(), ""), count, this::ownsFirstShard);
        StoreGauges.of(shared.systemRuntime()).add(gauge, shared.services()::isClosing);
    }

    private Entity newEntity(String id) {
        return new Entity(context, id);
    }

    @Override
    public String name() {
        return type.name();
    }

    @Override
    public Codec<Object> messages() {
        return type.codecs().messages();
    }

    @Override
    public DurableEntities<?> entities() {
        return api;
    }

    @Override
    public TypeInspection inspection() {
        return new StoredTypeReader(shared.node(), type);
    }

    @Override
    public boolean ownsFirstShard() {
        return shards.owns(0);
    }

    @Override
    public Target<Object> local(String id) {
        return new LocalEntity(id);
    }

    @Override
    public void acquire(IntPredicate which) {
        shards.acquire(which);
        pending.rescan();
        indexes.check();
    }

    @Override
    public CompletableFuture<Void> release(IntPredicate which) {
        shards.drain(which);
        return live.stop(which, true).thenCompose(_ -> abandon(which));
    }

    @Override
    public CompletableFuture<Void> abandon(IntPredicate which) {
        shards.drop(which);
        return live.stop(which, false);
    }

    /** Has the live entities whose snapshot is due take one. */
    void takeSnapshots(long now) {
        for (LocalActor<?> actor : live.all()) {
            if (Entity.of(actor).snapshotDue() <= now) {
                actor.deliver(InternalTask.of(Recipient::snapshot), Target.NEVER_FULL, ThreadContext.current());
            }
        }
    }

    /** Where the route to one entity ends. */
    private final class LocalEntity extends Target<Object> implements Predicate<Envelope> {
        private final String id;

        LocalEntity(String id) {
            this.id = id;
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext thread) {
            if (envelope.message() instanceof Placement.WakeUp(long commit)) {
                wakeUps.wake(id, commit);
                return true;
            } else if (envelope.message() instanceof ControlMessage.DiscardMail request) {
                if (((AskHolder) envelope).open() != null) {
                    new MailDiscarder(context.delivery(), live, shared.database()).start(id, request);
                }
                return true;
            }
            IdLookup lookup = null;
            if (envelope.message() instanceof Placement.Identified(Object message, String messageId)) {
                try {
                    lookup = new IdLookup(MessageIds.Key.of(new Address(name(), id), messages(), message, messageId));
                } catch (IllegalArgumentException e) {
                    envelope.discard(this, DeadLetter.Reason.UNREACHABLE, e);
                    return false;
                }
            }
            return live.putAsk(
                    id,
                    new AskEnvelope(
                            (AskHolder) envelope,
                            lookup,
                            shared.node().committer().horizon(),
                            this),
                    maxWaitNanos,
                    thread);
        }

        /** Hands back an ask that will not run here. */
        @Override
        public boolean test(Envelope ask) {
            return shared.router().placement().handBack(new Address(name(), id), ask);
        }

        @Override
        public void stop(boolean afterMail, Watcher watcher) {
            live.address(id).stop(afterMail, watcher);
        }

        @Override
        public Runnable watch(Watcher watcher) {
            return live.address(id).watch(watcher);
        }

        @Override
        public int backlog() {
            return Math.max(0, live.backlog(id));
        }

        @Override
        public boolean isFull() {
            return live.isFull(id);
        }

        @Override
        public boolean isClosed() {
            return shared.router().isClosed();
        }

        @Override
        public MailContext mailContext() {
            return shared.node().mailContext();
        }

        @Override
        public String path() {
            return new Address(name(), id).path();
        }
    }
}
