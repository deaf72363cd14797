package com.example.shop;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.Stats;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.ClusterEvent;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.workflow.RunStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** Uses core, SQLite and a cluster of two from a named module. */
public final class Shop {
    public record Sell(int count, Reply<Integer> total) {}

    private record Sold(int count) {}

    private record Health(Stats stats, NodeInfo node, ClusterEvent event, RunStatus run) {}

    private static final class Till implements DurableActor<Sell, Sold, Integer> {
        public Integer initial() {
            return 0;
        }

        public Integer apply(Integer total, Sold sold) {
            return total + sold.count();
        }

        public void receive(DurableContext<Sell, Sold, Integer> ctx, Sell sell) {
            ctx.emit(new Sold(sell.count()));
            sell.total().send(ctx.state());
        }
    }

    public static final EntityType<Sell> TILLS = EntityType.of("tills", Sell.class, Sold.class, Integer.class, Till::new);

    public static int sell(Pid<Sell> till, int count) {
        return till.ask(total -> new Sell(count, total));
    }

    /** Takes the URL of an empty PostgreSQL schema. */
    public static void main(String[] arguments) {
        for (int run = 0; run < 2; run++) {
            try (var system = ActorSystem.create("shop")) {
                var tills = Durable.open(system, Store.sqlite(Path.of("shop.db"))).entities(TILLS);
                Pid<Sell> clerk = system.spawn(() -> (_, sell) -> tills.get("1").tell(sell));
                IO.println("stored " + sell(clerk, 2));
            }
        }
        try (var system = ActorSystem.create("shop")) {
            var durable = Durable.open(system, Store.sqlite(Path.of("orders.db")));
            IO.println("stored " + Orders.run(durable, durable));
        }
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (var here = ActorSystem.create("here");
                var there = ActorSystem.create("there")) {
            var host = Cluster.join(there, Store.postgres(arguments[0]), listen).durable();
            var cluster = Cluster.join(here, Store.postgres(arguments[0]), listen);
            var caller = cluster.durable();
            cluster.topic("health", Health.class).publish(new Health(here.stats(), cluster.nodes().getFirst(), null, null));
            IO.println("remote " + Orders.run(host, caller));
            IO.println("remote " + sell(caller.client(TILLS).get("1"), 3));
        }
    }
}
