package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Target;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A step that the runtime takes in an entity's own time. It is no message, so dropping it makes no dead letter. */
final class InternalTask extends EntityEnvelope {
    private final Consumer<Entity> first;
    private final Consumer<Entity> step;
    private final Runnable ifDropped;
    private boolean entered;

    /**
     * Creates a chore.
     *
     * @param first runs when its time has come, whatever state the entity is in
     * @param step runs if the entity can be loaded, and is not being wound up
     * @param ifDropped runs in place of {@code first} if the entity has stopped
     */
    InternalTask(long horizon, Consumer<Entity> first, Consumer<Entity> step, Runnable ifDropped) {
        super(null, null, horizon);
        this.first = first;
        this.step = step;
        this.ifDropped = ifDropped;
    }

    static InternalTask of(Consumer<Entity> step) {
        return new InternalTask(NO_HORIZON, _ -> {}, step, () -> {});
    }

    @Override
    boolean enter(Entity entity) {
        if (!entered) {
            entered = true;
            first.accept(entity);
        }
        return !entity.isWindingUp() && !entity.isResting();
    }

    @Override
    @Nullable
    Object arrive(Entity entity) {
        step.accept(entity);
        return null;
    }

    @Override
    void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (!entered) {
            ifDropped.run();
        }
    }
}
