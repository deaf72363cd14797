package dev.troupe.benchmarks.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.Store;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** State actors that keep their last text, and count their writes. */
final class TroupeTwins implements Counters {
    record Put(String text, int writes, Reply<Long> reply) {}

    record Twin(String text, long count) {}

    static final EntityType<Put> TYPE = EntityType.ofState("twin", Put.class, Twin.class, Keeper::new);

    private static final int ASKS_UNDER_WAY = 4096;

    final DurableEntities<Put> entities;
    private final ActorSystem system = ActorSystem.create("bench");

    TroupeTwins(Store store, EntityType<Put> type) {
        entities = Durable.open(system, store).entities(type);
    }

    @Override
    public long add(String entity, String text, int writes) {
        return entities.get(entity).<Long>ask(reply -> new Put(text, writes, reply));
    }

    /** Stores a first state for so many entities, with thousands of asks under way. */
    void populate(int count, IntFunction<String> text) {
        var asks = new ArrayDeque<CompletableFuture<Long>>();
        for (int n = 0; n < count; n++) {
            String first = text.apply(n);
            asks.add(entities.get("e" + n).askAsync(reply -> new Put(first, 1, reply)));
            if (asks.size() == ASKS_UNDER_WAY) {
                asks.remove().join();
            }
        }
        asks.forEach(CompletableFuture::join);
    }

    @Override
    public void close() {
        system.close();
    }

    private static final class Keeper implements StateActor<Put, Twin> {
        @Override
        public Twin initial() {
            return new Twin("", 0);
        }

        @Override
        public void receive(StateContext<Put, Twin> ctx, Put put) {
            if (put.writes() > 0) {
                ctx.set(new Twin(put.text(), ctx.state().count() + put.writes()));
            }
            put.reply().send(ctx.state().count());
        }
    }
}
