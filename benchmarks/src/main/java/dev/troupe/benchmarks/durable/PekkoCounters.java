package dev.troupe.benchmarks.durable;

import static dev.troupe.AskException.Reason.TIMEOUT;

import com.typesafe.config.ConfigFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.persistence.jdbc.testkit.javadsl.SchemaUtils;
import org.apache.pekko.persistence.typed.PersistenceId;
import org.apache.pekko.persistence.typed.javadsl.CommandHandler;
import org.apache.pekko.persistence.typed.javadsl.EventHandler;
import org.apache.pekko.persistence.typed.javadsl.EventSourcedBehavior;

/** Pekko Persistence with the JDBC journal and Jackson CBOR, at their defaults: no snapshots, and no sharding. */
final class PekkoCounters implements Counters {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private record Add(String text, int events, ActorRef<Long> replyTo) {}

    /** The event. */
    public record Added(String text) {}

    private final ActorSystem<Void> system;
    private final Map<String, ActorRef<Add>> entities = new ConcurrentHashMap<>();

    PekkoCounters(String url) {
        system = ActorSystem.create(
                Behaviors.empty(), "bench", ConfigFactory.load(ConfigFactory.parseString("""
                pekko.loglevel = WARNING
                pekko.persistence.snapshot-store.plugin = pekko.persistence.no-snapshot-store
                pekko.actor.serialization-bindings { "%s" = jackson-cbor }
                pekko.persistence.journal.plugin = jdbc-journal
                jdbc-journal.slick {
                  profile = "slick.jdbc.PostgresProfile$"
                  db { url = "%s", driver = org.postgresql.Driver }
                }
                """.formatted(
                                Added.class.getName(), url))));
        SchemaUtils.createIfNotExists(system).toCompletableFuture().join();
    }

    @Override
    public long add(String entity, String text, int events) {
        ActorRef<Add> actor =
                entities.computeIfAbsent(entity, id -> system.systemActorOf(new Counter(id), id, Props.empty()));
        return AskPattern.<Add, Long>ask(actor, replyTo -> new Add(text, events, replyTo), TIMEOUT, system.scheduler())
                .toCompletableFuture()
                .join();
    }

    @Override
    public void close() {
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
    }

    private static final class Counter extends EventSourcedBehavior<Add, Added, Long> {
        Counter(String id) {
            super(PersistenceId.of("counter", id));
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
