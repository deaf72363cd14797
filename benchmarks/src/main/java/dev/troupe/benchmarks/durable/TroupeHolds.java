package dev.troupe.benchmarks.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import org.jspecify.annotations.Nullable;

final class TroupeHolds implements Holds {
    private sealed interface Command {}

    private record Load(Cargo cargo, Reply<@Nullable Void> reply) implements Command {}

    private record Ship(Cargo cargo) implements Command {}

    private record Count(Reply<Long> reply) implements Command {}

    private final ActorSystem system = ActorSystem.create("bench");
    private final DurableEntities<Command> entities;

    TroupeHolds(Store store) {
        entities = Durable.open(system, store)
                .entities(EntityType.of("hold", Command.class, Cargo.class, Loaded.class, Hold::new));
    }

    @Override
    public void load(String entity, Cargo cargo) {
        entities.get(entity).call(reply -> new Load(cargo, reply));
    }

    /** Stores the cargo twice: as a message, and then as its event. */
    void ship(String entity, Cargo cargo) {
        entities.get(entity).tell(new Ship(cargo));
    }

    @Override
    public long count(String entity) {
        return entities.get(entity).ask(Count::new);
    }

    @Override
    public void close() {
        system.close();
    }

    private static final class Hold implements DurableActor<Command, Cargo, Loaded> {
        @Override
        public Loaded initial() {
            return Loaded.EMPTY;
        }

        @Override
        public Loaded apply(Loaded loaded, Cargo cargo) {
            return loaded.with(cargo);
        }

        @Override
        public void receive(DurableContext<Command, Cargo, Loaded> ctx, Command command) {
            switch (command) {
                case Ship(Cargo cargo) -> ctx.emit(cargo);
                case Count(var reply) -> reply.send(ctx.state().count());
                case Load(Cargo cargo, var reply) -> {
                    ctx.emit(cargo);
                    reply.send(null);
                }
            }
        }
    }
}
