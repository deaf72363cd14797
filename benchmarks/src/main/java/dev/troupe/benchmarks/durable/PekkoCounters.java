package dev.troupe.benchmarks.durable;

import java.util.Collections;
import java.util.Set;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.persistence.typed.PersistenceId;
import org.apache.pekko.persistence.typed.javadsl.CommandHandler;
import org.apache.pekko.persistence.typed.javadsl.EventHandler;
import org.apache.pekko.persistence.typed.javadsl.EventSourcedBehavior;

/** It takes no snapshots. */
final class PekkoCounters extends PekkoEntities<PekkoCounters.Add> implements Counters {
    record Add(String text, int events, ActorRef<Long> replyTo) {}

    /** The event. */
    public record Added(String text) {}

    PekkoCounters(String url) {
        this(url, Set.of());
    }

    /** Only events with a tag reach Pekko's read side. */
    PekkoCounters(String url, Set<String> tags) {
        super(url, false, id -> new Counter(id, tags));
    }

    @Override
    public long add(String entity, String text, int events) {
        return ask(entity, replyTo -> new Add(text, events, replyTo));
    }

    private static final class Counter extends EventSourcedBehavior<Add, Added, Long> {
        private final Set<String> tags;

        Counter(String id, Set<String> tags) {
            super(PersistenceId.of("counter", id));
            this.tags = tags;
        }

        @Override
        public Set<String> tagsFor(Added event) {
            return tags;
        }

        @Override
        public Long emptyState() {
            return 0L;
        }

        @Override
        public EventHandler<Long, Added> eventHandler() {
            return (count, _) -> count + 1;
        }

        @Override
        public CommandHandler<Add, Added, Long> commandHandler() {
            return (_, add) -> (add.events() == 1
                            ? Effect().persist(new Added(add.text()))
                            : Effect().persist(Collections.nCopies(add.events(), new Added(add.text()))))
                    .thenReply(add.replyTo(), count -> count);
        }
    }
}
