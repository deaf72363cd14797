package dev.troupe.benchmarks.cluster;

import com.typesafe.config.ConfigFactory;
import dev.troupe.fixtures.ChildJvm;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/** Pekko Artery over TCP and Cluster Sharding, with Jackson CBOR and no encryption. */
public final class PekkoRemote implements Remote {
    /** What Jackson CBOR is bound to. */
    public interface Cbor {}

    /** A request, which the echoing actor and the entities answer alike. */
    public record Ping(long number, String text, ActorRef<Pong> from) implements Cbor {}

    /** Its answer. */
    public record Pong(long number, String text) implements Cbor {}

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final EntityTypeKey<Ping> TYPE = EntityTypeKey.create(Ping.class, "echo");
    private static final Behavior<Ping> ECHO = Behaviors.receiveMessage(ping -> {
        ping.from().tell(new Pong(ping.number(), ping.text()));
        return Behaviors.same();
    });

    private final ChildJvm server;
    private final ActorSystem<Ping> system;
    private final ActorRef<Ping> echo;
    private final ClusterSharding sharding;

    /** Frames keep their default limit of 256 KiB unless the text needs more. */
    PekkoRemote(String dispatcher, int textLength) {
        String frameBytes = Integer.toString(Math.max(256 << 10, textLength + (8 << 10)));
        server = ChildJvm.start(TwoProcesses.serverOptions(), PekkoRemote.class, dispatcher, frameBytes);
        system = start("client", dispatcher, frameBytes);
        String[] addresses = server.await("ready ").split(" ", 2);
        Cluster.get(system).manager().tell(Join.create(AddressFromURIString.parse(addresses[0])));
        echo = ActorRefResolver.get(system).resolveActorRef(addresses[1]);
        sharding = ClusterSharding.get(system);
        ask("first", 0); // waits until the cluster has formed
    }

    /** The other process. */
    public static void main(String[] arguments) {
        ActorSystem<Ping> system = start("host", arguments[0], arguments[1]);
        Cluster.get(system).manager().tell(Join.create(system.address()));
        System.out.println(
                "ready " + system.address() + " " + ActorRefResolver.get(system).toSerializationFormat(system));
    }

    private static ActorSystem<Ping> start(String role, String dispatcher, String frameBytes) {
        var config = ConfigFactory.parseString("""
                pekko.loglevel = error
                pekko.actor.provider = cluster
                pekko.actor.default-dispatcher { %s }
                pekko.actor.serialization-bindings { "%s" = jackson-cbor }
                pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
                pekko.remote.artery.advanced.maximum-frame-size = %s
                pekko.cluster.roles = [%s]
                pekko.cluster.jmx.enabled = off
                pekko.coordinated-shutdown.run-by-actor-system-terminate = off
                pekko.coordinated-shutdown.terminate-actor-system = on
                pekko.coordinated-shutdown.run-by-jvm-shutdown-hook = off
                """.formatted(dispatcher, Cbor.class.getName(), frameBytes, role));
        var system = ActorSystem.create(ECHO, "bench", ConfigFactory.load(config));
        ClusterSharding.get(system).init(Entity.of(TYPE, _ -> ECHO).withRole("host"));
        return system;
    }

    @Override
    public Runnable rally(Rally rally) {
        Behavior<Object> behavior = Behaviors.setup(ctx -> {
            ActorRef<Pong> self = ctx.getSelf().narrow();
            LongConsumer ping = number -> echo.tell(new Ping(number, rally.text, self));
            return Behaviors.receiveMessage(message -> {
                if (message instanceof Pong(var number, var text)) {
                    rally.pong(number, text, ping);
                } else {
                    rally.begin(ping);
                }
                return Behaviors.same();
            });
        });
        ActorRef<Object> player = system.systemActorOf(behavior, "player", Props.empty());
        return () -> player.tell("begin");
    }

    @Override
    public long ask(String entity, long number) {
        return sharding.entityRefFor(TYPE, entity)
                .<Pong>ask(from -> new Ping(number, TEXT, from), TIMEOUT)
                .toCompletableFuture()
                .join()
                .number();
    }

    @Override
    public void close() {
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
        server.close();
    }
}
