package dev.troupe.cluster.node;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.cluster.remote.StoredMail;
import dev.troupe.cluster.shard.DurableFormat;
import dev.troupe.cluster.shard.HostedTypes;
import dev.troupe.cluster.shard.Hosting;
import dev.troupe.cluster.wire.Causes;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.FutureAsk;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.Placement;
import java.util.BitSet;
import java.util.function.Consumer;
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
    private final DurableExtension runtime;
    private final Exchange exchange;
    private final LocalLease lease;
    private final HostedTypes hosted;
    private final Consumer<Hosting> register;
    private final Runnable leave;
    private final References references;

    ClusterPlacement(
            DurableExtension runtime,
            Exchange exchange,
            LocalLease lease,
            HostedTypes hosted,
            Consumer<Hosting> register,
            Runnable leave) {
        this.runtime = runtime;
        this.exchange = exchange;
        this.lease = lease;
        this.hosted = hosted;
        this.register = register;
        this.leave = leave;
        this.references = new StoredMail(exchange);
        exchange.pids().resolveDurablesBy(runtime);
    }

    @Override
    public void registered(HostedType entities) {
        register.accept(new DurableHost(entities, exchange, (shards, view) -> acquire(entities, shards, view)));
    }

    /** The wake-ups that earlier owners took are gone, so all mail stored by now goes ahead of any ask (G2). */
    private synchronized void acquire(HostedType entities, BitSet shards, View view) {
        runtime.heardOf(view.lastCommit());
        if (!lease.isFenced(view.self())) {
            entities.acquire(shards::get);
        }
    }

    @Override
    public Route route(Address entity, Supplier<Codec<Object>> messages) {
        return new Route(entity, new DurableFormat(messages));
    }

    private Route route(Address entity) {
        return route(entity, () -> {
            throw new IllegalStateException("This route carries no message");
        });
    }

    @Override
    public boolean awaitOwnAsks(Address entity, ThreadContext context) {
        return route(entity).awaitAsksBeforeTell(context);
    }

    @Override
    public boolean handBack(Address entity, Envelope ask) {
        return hosted.find(entity.type())
                .map(shards -> shards.handBack(new Route(entity, shards.host().format()), ask))
                .orElse(false);
    }

    @Override
    public boolean offerToNewerRelease(Address entity, Throwable cause) {
        LaneEndpoint shard = hosted.endpoint(entity.type(), entity.shard());
        return shard != null && shard.closeForUnreadable(entity.id(), cause);
    }

    @Override
    public Throwable asSeenRemotely(Throwable cause) {
        return Causes.afterHop(cause);
    }

    @Override
    public References references() {
        return references;
    }

    @Override
    public synchronized void fenced() {
        lease.fence();
        for (var entities : runtime.hosts()) {
            var _ = entities.abandon(_ -> true);
        }
    }

    @Override
    public void joined(long node) {
        lease.begin(node, runtime.lease()::renewedNanos);
        exchange.views().refresh();
    }

    @Override
    public void closing() {
        leave.run();
    }

    /** The way to one durable entity. It carries asks, and the wake-ups of stored tells, which are no dead letters. */
    final class Route extends ShardedPid<Object> {
        Route(Address entity, Format format) {
            super(exchange, entity, format);
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            if (envelope instanceof FutureAsk<?> ask) {
                exchange.asyncAsks().add(ask, address(), context);
            }
            return super.deliver(envelope, maxWaitNanos, context);
        }

        @Override
        protected long wakeUpCommit(Envelope envelope) {
            return envelope.message() instanceof WakeUp(long commit) ? commit : 0;
        }

        @Override
        protected void giveUp(Envelope envelope, DeadLetter.Reason reason, @Nullable Throwable cause) {
            if (!(envelope.message() instanceof WakeUp)) {
                super.giveUp(envelope, reason, cause);
            }
        }
    }
}
