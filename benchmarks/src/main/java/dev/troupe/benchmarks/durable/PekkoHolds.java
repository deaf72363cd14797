package dev.troupe.benchmarks.durable;

import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.persistence.typed.PersistenceId;
import org.apache.pekko.persistence.typed.javadsl.CommandHandler;
import org.apache.pekko.persistence.typed.javadsl.EventHandler;
import org.apache.pekko.persistence.typed.javadsl.EventSourcedBehavior;
import org.apache.pekko.persistence.typed.javadsl.RetentionCriteria;
import org.jspecify.annotations.Nullable;

final class PekkoHolds extends PekkoEntities<PekkoHolds.Load> implements Holds {
    /** With no cargo, it only counts. */
    record Load(@Nullable Cargo cargo, ActorRef<Long> replyTo) {}

    PekkoHolds(String url) {
        super(url, true, Hold::new);
    }

    @Override
    public void load(String entity, Cargo cargo) {
        ask(entity, replyTo -> new Load(cargo, replyTo));
    }

    @Override
    public long count(String entity) {
        return ask(entity, replyTo -> new Load(null, replyTo));
    }

    private static final class Hold extends EventSourcedBehavior<Load, Cargo, Loaded> {
        Hold(String id) {
            super(PersistenceId.of("hold", id));
        }

        @Override
        public Loaded emptyState() {
            return Loaded.EMPTY;
        }

        @Override
        public EventHandler<Loaded, Cargo> eventHandler() {
            return Loaded::with;
        }

        @Override
        public CommandHandler<Load, Cargo, Loaded> commandHandler() {
            return (_, load) -> (load.cargo() == null
                            ? Effect().none()
                            : Effect().persist(load.cargo()))
                    .thenReply(load.replyTo(), Loaded::count);
        }

        @Override
        public RetentionCriteria retentionCriteria() {
            return RetentionCriteria.snapshotEvery(1000, 1);
        }
    }
}
