package dev.troupe.testkit.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.Backoff;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The application that runs on each node, and the world outside it: ledgers, a workflow that uses them and a payment service,
 * a stored projection, plain entities and a named actor.
 */
final class Shop {
    /** What one start of a node gives its callers. */
    record App(
            Cluster cluster,
            DurableEntities<Ledger.Message> ledgers,
            Workflows<Order, String> orders,
            Entities<RoomMessage> rooms)
            implements LedgerClient.Node {}

    record Order(String ledger, boolean fails) {}

    sealed interface RoomMessage {}

    record Say(String sender, int number) implements RoomMessage {}

    /** The room passes the reply on to another actor, which may be on a third node. */
    record Relay(Pid<Greet> to, Reply<String> name) implements RoomMessage {}

    record Greet(Reply<String> name) {}

    static final class OutOfStock extends RuntimeException {}

    final Set<String> charged = new TreeSet<>();
    final Set<String> projected = new HashSet<>();
    final Map<String, List<Integer>> said = new TreeMap<>();
    private final Set<String> refunded = new HashSet<>();

    App start(ActorSystem system, Cluster cluster) {
        var ledgers = cluster.durable().entities(Ledger.TYPE);
        var orders = Workflows.register(
                cluster.durable(), "order", Order.class, String.class, (flow, order) -> order(flow, order, ledgers));
        var rooms = cluster.entities(
                "room", RoomMessage.class, _ -> Props.of(() -> (_, message) -> room(system.name(), message)));
        cluster.durable()
                .projectOnDisk(
                        "all",
                        Ledger.TYPE,
                        Ledger.Applied.class,
                        event -> projected.add(event.event().operation()));
        Pid<Greet> greeter =
                system.spawn("greeter", () -> (_, greet) -> greet.name().send(system.name()));
        cluster.bind(system.name(), Greet.class, greeter); // false while the node's last incarnation has it
        return new App(cluster, ledgers, orders, rooms);
    }

    private String order(WorkflowContext flow, Order order, DurableEntities<Ledger.Message> ledgers) {
        String id = flow.id();
        DurablePid<Ledger.Message> ledger = ledgers.get(order.ledger());
        flow.run(Step.tell("reserve", ledger, new Ledger.Note("reserve " + id))
                .retry(1_000, Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(1)))
                .undo((key, _) -> ledger.withId(key + ":undo")
                        .<List<String>>ask(reply -> new Ledger.Apply("release " + id, reply))));
        flow.run(Step.of("charge", _ -> {
                    if (!refunded.contains(id)) { // an attempt on a paused node can land after its undo
                        charged.add(id);
                    }
                })
                .undo((_, _) -> {
                    refunded.add(id);
                    charged.remove(id);
                }));
        flow.sleep("pack", Duration.ofMillis(20));
        if (order.fails()) {
            throw new OutOfStock();
        }
        return "shipped " + id;
    }

    /** A room may run on two nodes for a moment (C2), so each node keeps its own order. */
    private void room(String node, RoomMessage message) {
        switch (message) {
            case Say(var sender, int number) ->
                said.computeIfAbsent(sender + " on " + node, _ -> new ArrayList<>())
                        .add(number);
            case Relay(var to, var name) -> to.tell(new Greet(name));
        }
    }
}
