package dev.troupe.cluster.node;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.shard.DurableFormat;
import dev.troupe.cluster.shard.Hosting;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.Placement;
import java.util.BitSet;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** This node's durable entities of one type. */
final class DurableHost implements Hosting {
    private final HostedType entities;
    private final Exchange exchange;
    private final BiConsumer<BitSet, View> acquire;
    private final Format format;

    DurableHost(HostedType entities, Exchange exchange, BiConsumer<BitSet, View> acquire) {
        this.entities = entities;
        this.exchange = exchange;
        this.acquire = acquire;
        this.format = new DurableFormat(entities::messages);
    }

    @Override
    public String type() {
        return entities.name();
    }

    @Override
    public Format format() {
        return format;
    }

    @Override
    public Target<?> entity(String id) {
        return entities.local(id);
    }

    /** Has no effect: stored mail would get past it, so the last owner waits {@link #whenReleasable} instead. */
    @Override
    public void interpose(String id, Envelope envelope) {}

    @Override
    public void storedFirst(String id, long commit) {
        entity(id)
                .deliver(new Envelope(new Placement.WakeUp(commit), null), Target.NEVER_FULL, ThreadContext.current());
    }

    @Override
    public boolean followsNewerData() {
        return true;
    }

    @Override
    public void acquire(BitSet shards, View view) {
        acquire.accept(shards, view);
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
            var _ = ended.thenRun(() -> done.accept(shard));
        });
    }

    /** Their stored mail stays stored, and their asks are handed back. */
    @Override
    public void hurry(BitSet shards) {
        var _ = entities.abandon(shards::get);
    }

    /** What the entities told plain actors must arrive before what they tell them from their next node (G2). */
    @Override
    public BooleanSupplier whenReleasable() {
        return exchange.lanes().whenSettled(sent -> !(sent instanceof DurableFormat));
    }

    /** Has no effect: the fence keeps their answers back until the lease is renewed (D2). */
    @Override
    public void lapse() {}
}
