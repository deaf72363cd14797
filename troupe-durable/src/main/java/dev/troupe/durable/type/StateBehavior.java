package dev.troupe.durable.type;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurableContext;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.TurnExtension;

/** An application's state actor, as the runtime calls it. Each state that it sets is an event that replaces the last. */
public record StateBehavior<T, S>(StateActor<T, S> instance) implements EntityBehavior<T, S, S> {
    /** Wraps what a factory has returned. */
    public StateBehavior {
        requireNonNull(instance, "The factory returned null");
    }

    @Override
    public S initial() {
        return instance.initial();
    }

    @Override
    public S apply(S state, S next) {
        return next;
    }

    @Override
    public void receive(DurableContext<T, S, S> ctx, TurnExtension turn, T message) throws Exception {
        instance.receive(turn.asStateContext(), message);
    }

    @Override
    public void recovered(DurableContext<T, S, S> ctx, TurnExtension turn) throws Exception {
        instance.recovered(turn.asStateContext());
    }
}
