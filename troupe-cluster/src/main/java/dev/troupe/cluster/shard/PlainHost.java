package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Format;
import dev.troupe.core.spi.EntityTable;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.spi.Address;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/** Entities whose state is in memory only, and is dropped when they move. */
public record PlainHost(String type, Format format, EntityTable<?> table) implements Hosting {
    @Override
    public Target<?> entity(String id) {
        return table.get(id);
    }

    @Override
    public void interpose(String id, Envelope envelope) {
        table.get(id).deliver(envelope, Target.NEVER_FULL, ThreadContext.current());
    }

    @Override
    public void acquire(BitSet shards, View view) {}

    @Override
    public BitSet busy() {
        var busy = new BitSet();
        for (LocalActor<?> cell : table.live().members()) {
            if (!cell.isIdle()) {
                busy.set(Address.shardOf(cell.name()));
            }
        }
        return busy;
    }

    @Override
    public void release(BitSet shards, boolean afterMail, IntConsumer done) {
        var running = new AtomicIntegerArray(Address.SHARDS); // one less than its entities, once all have been told
        IntConsumer countDown = shard -> {
            if (running.decrementAndGet(shard) < 0) {
                done.accept(shard);
            }
        };
        for (LocalActor<?> cell : table.live().members()) {
            int shard = Address.shardOf(cell.name());
            if (shards.get(shard)) {
                running.incrementAndGet(shard);
                cell.stop(afterMail, _ -> countDown.accept(shard));
            }
        }
        shards.stream().forEach(countDown);
    }

    @Override
    public void lapse() {
        table.live().members().forEach(cell -> cell.requestStop(false));
    }
}
