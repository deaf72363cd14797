package dev.troupe.benchmarks.durable;

import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.persistence.typed.PersistenceId;
import org.apache.pekko.persistence.typed.state.javadsl.CommandHandler;
import org.apache.pekko.persistence.typed.state.javadsl.DurableStateBehavior;

/** Pekko's durable state in its JDBC store. */
final class PekkoTwins extends PekkoEntities<PekkoTwins.Put> implements Counters {
    record Put(String text, int writes, ActorRef<Long> replyTo) {}

    /** The state. */
    public record Twin(String text, long count) {}

    PekkoTwins(String url) {
        super(url, false, Keeper::new);
    }

    @Override
    public long add(String entity, String text, int writes) {
        return ask(entity, replyTo -> new Put(text, writes, replyTo));
    }

    private static final class Keeper extends DurableStateBehavior<Put, Twin> {
        Keeper(String id) {
            super(PersistenceId.of("twin", id));
        }

        @Override
        public Twin emptyState() {
            return new Twin("", 0);
        }

        @Override
        public CommandHandler<Put, Twin> commandHandler() {
            return (twin, put) -> (put.writes() == 0
                            ? Effect().none()
                            : Effect().persist(new Twin(put.text(), twin.count() + put.writes())))
                    .thenReply(put.replyTo(), Twin::count);
        }
    }
}
