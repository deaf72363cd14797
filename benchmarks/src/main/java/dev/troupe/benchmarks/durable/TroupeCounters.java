package dev.troupe.benchmarks.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;

final class TroupeCounters implements Counters {
    sealed interface Command {}

    record Add(String text, int events, Reply<Long> reply) implements Command {}

    record Note(String text) implements Command {}

    record Added(String text) {}

    static final EntityType<Command> TYPE = type("counter");

    final Durable durable;
    final DurableEntities<Command> entities;

    private final ActorSystem system = ActorSystem.create("bench");

    TroupeCounters(Store store, EntityType<Command> type) {
        durable = Durable.open(system, store);
        entities = durable.entities(type);
    }

    static EntityType<Command> type(String name) {
        return EntityType.of(name, Command.class, Added.class, Long.class, Counter::new);
    }

    @Override
    public long add(String entity, String text, int events) {
        return entities.get(entity).<Long>ask(reply -> new Add(text, events, reply));
    }

    long handled() {
        return system.stats().handled();
    }

    @Override
    public void close() {
        system.close();
    }

    private static final class Counter implements DurableActor<Command, Added, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long count, Added event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Command, Added, Long> ctx, Command command) {
            switch (command) {
                case Note(String text) -> ctx.emit(new Added(text));
                case Add(String text, int events, var reply) -> {
                    for (int i = 0; i < events; i++) {
                        ctx.emit(new Added(text));
                    }
                    reply.send(ctx.state());
                }
            }
        }
    }
}
