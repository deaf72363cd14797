package dev.troupe.benchmarks.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.Store;

/** State actors that keep their last text, and count their writes. */
final class TroupeTwins implements Counters {
    record Put(String text, int writes, Reply<Long> reply) {}

    record Twin(String text, long count) {}

    static final EntityType<Put> TYPE = EntityType.ofState("twin", Put.class, Twin.class, Keeper::new);

    final DurableEntities<Put> entities;
    private final ActorSystem system = ActorSystem.create("bench");

    TroupeTwins(Store store, EntityType<Put> type) {
        entities = Durable.open(system, store).entities(type);
    }

    @Override
    public long add(String entity, String text, int writes) {
        return entities.get(entity).<Long>ask(reply -> new Put(text, writes, reply));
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
