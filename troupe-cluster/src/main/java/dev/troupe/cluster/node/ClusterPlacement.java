package dev.troupe.cluster.node;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.cluster.remote.StoredMail;
import dev.troupe.cluster.shard.DurableFormat;
import dev.troupe.cluster.shard.Hosting;
import dev.troupe.cluster.shard.ShardSet;
import dev.troupe.core.mail.Ask;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.entity.DurableRuntime;
import dev.troupe.durable.entity.EntityHost;
import dev.troupe.durable.entity.Placement;
import dev.troupe.durable.store.Address;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the durable runtime's entities in this node's shards.
 *
 * <p>The store's fence checks only that the node is a member. That is enough for C2, because a shard changes hands only
 * after its owner has stored its last turn, or has been deleted; and because no shard of an incarnation is run once that
 * incarnation is fenced, which the lock of this object sees to.
 */
final class ClusterPlacement implements Placement {
    private static final long SWEPT_NANOS = TimeUnit.MINUTES.toNanos(1); // by then the owner has found the mail itself

    private final DurableRuntime runtime;
    private final Exchange exchange;
    private final LocalLease tenure;
    private final Consumer<Hosting> register;
    private final Runnable leave;
    private final References references;
    private volatile @Nullable Long missedNanos; // when a wake-up last found no room

    ClusterPlacement(
            DurableRuntime runtime, Exchange exchange, LocalLease tenure, Consumer<Hosting> register, Runnable leave) {
        this.runtime = runtime;
        this.exchange = exchange;
        this.tenure = tenure;
        this.register = register;
        this.leave = leave;
        this.references = new StoredMail(exchange);
        exchange.pids().resolveDurablesBy(runtime);
    }

    LocalLease tenure() {
        return tenure;
    }

    /** Notes that the database is out of reach, so that no owner can be finding the mail whose wake-up was dropped. */
    void outage() {
        if (missedNanos != null) {
            missedNanos = tenure.now();
        }
    }

    @Override
    public void registered(EntityHost entities) {
        register.accept(new DurableHost(entities));
    }

    @Override
    public Target<Object> route(Address entity, Supplier<Codec<Object>> messages) {
        return new Route(entity, new DurableFormat(messages));
    }

    @Override
    public boolean awaitOwnAsks(Address entity, ThreadContext context) {
        return exchange.awaitOwnAsks(entity, context);
    }

    @Override
    public References references() {
        return references;
    }

    @Override
    public synchronized void fenced() {
        tenure.fence();
        for (var entities : runtime.hosts()) {
            var _ = entities.abandon(_ -> true);
        }
    }

    @Override
    public void joined(long node) {
        tenure.begin(node);
        exchange.views().refresh();
    }

    @Override
    public void closing() {
        leave.run();
    }

    /**
     * The way to one entity. A stored tell's wake-up must get there before the same sender's later ask (G2), so it is sent
     * again after a broken link. One that finds no room is dropped, and then for a while each ask brings its own,
     * and does not go without it.
     */
    private final class Route extends ShardedPid<Object> {
        private DeadLetter.@Nullable Reason noRoom; // a route serves one delivery

        Route(Address entity, Format format) {
            super(exchange, entity, format);
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            Long missed = missedNanos;
            boolean asks = envelope instanceof Ask<?> && maxWaitNanos != NEVER_FULL; // a watch is never refused (G5)
            if (missed != null && asks && tenure.now() - missed < SWEPT_NANOS) {
                super.deliver(new Envelope(new WakeUp(runtime.committer().horizon()), null), maxWaitNanos, context);
                if (noRoom != null) {
                    giveUp(envelope, noRoom, null);
                    return false;
                }
            }
            return super.deliver(envelope, maxWaitNanos, context);
        }

        @Override
        protected boolean isRepeatable(Envelope envelope) {
            return envelope.message() instanceof WakeUp;
        }

        @Override
        protected void giveUp(Envelope envelope, DeadLetter.Reason reason, @Nullable Throwable cause) {
            if (!(envelope.message() instanceof WakeUp(long commit))) {
                super.giveUp(envelope, reason, cause);
            } else if (cause == null) { // otherwise nobody hosts the type, and its first host reads all of its mail
                runtime.committer().heardOf(commit); // that of a repeated tell may be another node's
                missedNanos = tenure.now();
                noRoom = reason;
            }
        }
    }

    private final class DurableHost implements Hosting {
        private final EntityHost entities;
        private final Format format;

        DurableHost(EntityHost entities) {
            this.entities = entities;
            this.format = new DurableFormat(entities.definition().codecs()::messages);
        }

        @Override
        public String type() {
            return entities.definition().name();
        }

        @Override
        public Format format() {
            return format;
        }

        @Override
        public Target<?> entity(String id) {
            return entities.local(id);
        }

        /** Has no effect: stored mail would get past it, so {@link #release} waits instead. */
        @Override
        public void interpose(String id, Envelope envelope) {}

        /** The wake-ups that earlier owners took are gone, so all mail stored by now goes ahead of any ask (G2). */
        @Override
        public void acquire(BitSet shards, View view) {
            runtime.committer().heardOf(view.lastCommit());
            synchronized (ClusterPlacement.this) {
                if (!tenure.isFenced(view.self())) {
                    entities.acquire(shards::get);
                }
            }
        }

        /** None: a durable turn cannot ask. */
        @Override
        public BitSet busy() {
            return new BitSet();
        }

        @Override
        public void release(BitSet shards, boolean afterMail, IntConsumer done) {
            shards.stream().forEach(shard -> {
                var ended = afterMail ? entities.release(it -> it == shard) : entities.abandon(it -> it == shard);
                var _ = ended.thenRunAsync(
                        () -> {
                            awaitPlainMail();
                            done.accept(shard);
                        },
                        exchange.mailContext()::fork);
            });
        }

        /** What the entities told plain actors must arrive before what they tell them from their next node (G2). */
        private void awaitPlainMail() {
            BooleanSupplier arrived = exchange.mark(format -> !(format instanceof DurableFormat));
            Completion.poll(exchange.mailContext(), "mail to arrive", ShardSet.LONGEST_SETTLING_NANOS, arrived);
        }

        /** Has no effect: the fence keeps their answers back until the lease is renewed (D2). */
        @Override
        public void lapse() {}
    }
}
