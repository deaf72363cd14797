package dev.troupe.durable.delivery;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Target;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Work that the runtime does in an entity's turn. It is no message, so dropping it makes no dead letter. */
public class InternalTask extends EntityEnvelope {
    private final Consumer<Recipient> first;
    private final Consumer<Recipient> step;
    private final Runnable ifDropped;
    private boolean entered;

    /**
     * Creates a task.
     *
     * @param first runs when its time has come, whatever state the entity is in
     * @param step runs if the entity can be loaded, and is not paused
     * @param ifDropped runs in place of {@code first} if the entity has stopped
     */
    public InternalTask(long horizon, Consumer<Recipient> first, Consumer<Recipient> step, Runnable ifDropped) {
        super(null, null, horizon);
        this.first = first;
        this.step = step;
        this.ifDropped = ifDropped;
    }

    /** Returns a task that need not wait for stored mail. */
    public static InternalTask of(Consumer<Recipient> step) {
        return new InternalTask(NO_HORIZON, _ -> {}, step, () -> {});
    }

    @Override
    public final boolean enter(Recipient entity) {
        if (!entered) {
            entered = true;
            first.accept(entity);
        }
        return !entity.isPaused() && !entity.isBackingOff();
    }

    @Override
    public final @Nullable Object arrive(Recipient entity) {
        step.accept(entity);
        return null;
    }

    @Override
    protected final void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (!entered) {
            ifDropped.run();
        }
    }
}
