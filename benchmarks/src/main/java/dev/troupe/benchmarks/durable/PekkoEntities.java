package dev.troupe.benchmarks.durable;

import com.typesafe.config.ConfigFactory;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.persistence.jdbc.testkit.javadsl.SchemaUtils;

/** Pekko Persistence with the JDBC journal and Jackson CBOR, at their defaults, and with no sharding. */
abstract class PekkoEntities<T> implements Counted {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    final ActorSystem<Void> system;

    private final Function<String, Behavior<T>> behavior;
    private final Map<String, ActorRef<T>> entities = new ConcurrentHashMap<>();

    PekkoEntities(String url, boolean snapshots, Function<String, Behavior<T>> behavior) {
        this.behavior = behavior;
        String settings = """
                pekko.loglevel = WARNING
                pekko.persistence.snapshot-store.plugin = %s
                pekko.actor.serialization-bindings { "%s" = jackson-cbor, "%s" = jackson-cbor, "%s" = jackson-cbor, "%s" = jackson-cbor }
                pekko.persistence.journal.plugin = jdbc-journal
                jdbc-journal.slick {
                  profile = "slick.jdbc.PostgresProfile$"
                  db { url = "%s", driver = org.postgresql.Driver }
                }
                jdbc-snapshot-store.slick = ${jdbc-journal.slick}
                jdbc-read-journal.slick = ${jdbc-journal.slick}
                jdbc-durable-state-store.slick = ${jdbc-journal.slick}
                pekko.persistence.state.plugin = jdbc-durable-state-store
                jdbc-journal.bufferSize = 10000 # past its default of 1,000 waiting writes, entities are stopped
                jdbc-read-journal.max-buffer-size = 10000 # its default of 500 is slower
                pekko.projection.jdbc.dialect = postgres-dialect
                pekko.projection.jdbc.blocking-jdbc-dispatcher.thread-pool-executor.fixed-pool-size = 2
                """.formatted(
                        snapshots ? "jdbc-snapshot-store" : "pekko.persistence.no-snapshot-store",
                        PekkoCounters.Added.class.getName(),
                        Cargo.class.getName(),
                        Holds.Loaded.class.getName(),
                        PekkoTwins.Twin.class.getName(),
                        url);
        system =
                ActorSystem.create(Behaviors.empty(), "bench", ConfigFactory.load(ConfigFactory.parseString(settings)));
        SchemaUtils.createIfNotExists(system).toCompletableFuture().join();
    }

    final long ask(String entity, Function<ActorRef<Long>, T> request) {
        ActorRef<T> actor =
                entities.computeIfAbsent(entity, id -> system.systemActorOf(behavior.apply(id), id, Props.empty()));
        return AskPattern.<T, Long>ask(actor, request::apply, TIMEOUT, system.scheduler())
                .toCompletableFuture()
                .join();
    }

    @Override
    public final void close() {
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
    }
}
