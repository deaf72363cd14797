package dev.troupe.benchmarks.cluster;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.LongConsumer;

/** Troupe with its defaults, which include mutual TLS. */
final class TroupeRemote implements Remote {
    sealed interface Request {}

    record Ping(long number, String text, Pid<Pong> from) implements Request {}

    record Echo(long number, String text, Reply<Pong> reply) implements Request {}

    sealed interface Local {}

    record Begin() implements Local {}

    record Pong(long number, String text) implements Local {}

    private static final Actor<Request> ECHO = (_, request) -> {
        switch (request) {
            case Ping(var number, var text, var from) -> from.tell(new Pong(number, text));
            case Echo(var number, var text, var reply) -> reply.send(new Pong(number, text));
        }
    };

    private final ChildJvm server;
    private final ActorSystem system = ActorSystem.create("client");
    private final Pid<Request> echo;
    private final Entities<Request> entities;

    TroupeRemote(String database) {
        server = ChildJvm.start(TwoProcesses.serverOptions(), TroupeRemote.class, database);
        Cluster cluster = join(system, database);
        server.await("ready");
        echo = cluster.lookup("echo", Request.class).orElseThrow();
        entities = cluster.entities("echo", Request.class);
    }

    /** The other process. */
    public static void main(String[] arguments) {
        var system = ActorSystem.create("server");
        Cluster cluster = join(system, arguments[0]);
        cluster.entities("echo", Request.class, _ -> Props.of(() -> ECHO));
        System.out.println(cluster.bind("echo", Request.class, system.spawn(() -> ECHO)) ? "ready" : "taken");
    }

    static Cluster join(ActorSystem system, String database) {
        return Cluster.join(
                system, Store.postgres(database), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @Override
    @SuppressWarnings("unchecked") // an actor that takes any Local takes a Pong
    public Runnable rally(Rally rally) {
        Pid<Local> player = system.spawn(() -> (ctx, message) -> {
            LongConsumer ping = number -> echo.tell(new Ping(number, rally.text, (Pid<Pong>) (Pid<?>) ctx.self()));
            switch (message) {
                case Begin() -> rally.begin(ping);
                case Pong(var number, var text) -> rally.pong(number, text, ping);
            }
        });
        return () -> player.tell(new Begin());
    }

    @Override
    public long ask(String entity, long number) {
        return entities.get(entity)
                .<Pong>ask(reply -> new Echo(number, TEXT, reply))
                .number();
    }

    @Override
    public void close() {
        system.close();
        server.terminate();
        server.awaitExit();
    }
}
