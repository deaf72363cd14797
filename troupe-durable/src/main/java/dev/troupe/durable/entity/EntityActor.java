package dev.troupe.durable.entity;

import static java.util.Objects.requireNonNull;

import dev.troupe.Actor;
import dev.troupe.AskException;
import dev.troupe.Context;
import dev.troupe.Decision;
import dev.troupe.Failure;
import dev.troupe.Supervisor;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.spi.EntityBehavior;
import java.time.Duration;

/** An {@link Entity} as the core sees it: an actor that is always restarted. Turn owner only. */
final class EntityActor implements Actor<Object>, LocalActor.Busy {
    private final Entity entity;
    private final Restart restart;

    EntityActor(Entity entity, Restart restart) {
        this.entity = entity;
        this.restart = restart;
    }

    @Override
    public void started(Context<Object> ctx) {
        entity.started(requireNonNull(ThreadContext.current().actor()));
        entity.memory().setOpen(true);
    }

    @Override
    public void receive(Context<Object> ctx, Object message) throws Exception {
        var envelope = (EntityEnvelope) requireNonNull(ThreadContext.current().envelope());
        try {
            EntityBehavior<Object, Object, Object> behavior =
                    requireNonNull(entity.loaded()).behavior();
            entity.runTurn(
                    envelope instanceof Pipe<?> pipe ? pipe.takeTurn() : DurableTurn.of(entity, envelope), turn -> {
                        behavior.receive(turn, turn, message);
                        entity.context.services().afterHandler(behavior.instance());
                    });
        } catch (Throwable crash) {
            restart.delayNanos = envelope.crashed(entity, crash);
            throw crash;
        } finally {
            entity.opener.closePermit();
        }
    }

    @Override
    public void stopped(Context<Object> ctx) {
        entity.awaitStoredQuietly();
        if (entity.actor().isClosed()) {
            entity.unload(AskException.Reason.STOPPED, "stopped", null);
        }
        entity.memory().setOpen(false);
    }

    @Override
    public boolean isBusy() {
        return entity.isBusy();
    }

    /** The entity's supervisor. It drops the state, which the crash may have left half changed. */
    static final class Restart implements Supervisor {
        private final Entity entity;
        private long delayNanos;

        Restart(Entity entity) {
            this.entity = entity;
        }

        @Override
        public Decision decide(Failure failure) {
            entity.opener.closePermit();
            entity.awaitStoredQuietly();
            if (!entity.pipes.isEmpty()) {
                entity.turnLost();
            }
            entity.unload(AskException.Reason.CRASHED, "restarted", failure.cause());
            Duration delay = Duration.ofNanos(delayNanos);
            delayNanos = 0;
            return Decision.restart(delay);
        }
    }
}
