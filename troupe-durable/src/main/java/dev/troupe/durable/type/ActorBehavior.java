package dev.troupe.durable.type;

import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.TurnExtension;
import java.util.Objects;

/** An application's actor, as the runtime calls it. */
public record ActorBehavior<T, E, S>(DurableActor<T, E, S> instance) implements EntityBehavior<T, E, S> {
    /** Wraps what a factory has returned. */
    public ActorBehavior {
        Objects.requireNonNull(instance, "The factory returned null");
    }

    @Override
    public S initial() {
        return instance.initial();
    }

    @Override
    public S apply(S state, E event) {
        return instance.apply(state, event);
    }

    @Override
    public void receive(DurableContext<T, E, S> ctx, TurnExtension turn, T message) throws Exception {
        instance.receive(ctx, message);
    }

    @Override
    public void recovered(DurableContext<T, E, S> ctx, TurnExtension turn) throws Exception {
        instance.recovered(ctx);
    }
}
