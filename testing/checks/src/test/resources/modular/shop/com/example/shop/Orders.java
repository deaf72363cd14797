package com.example.shop;

import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.Workflows;
import java.time.Duration;

/** Has Troupe store and send its own records: those of runs, their children, projections and deletes. */
public final class Orders {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private record Place(String order, Reply<Void> done) {}

    private record Desk(Workflows<Integer, Integer> orders) implements DurableActor<Place, String, String> {
        public String initial() {
            return "";
        }

        public String apply(String last, String order) {
            return order;
        }

        public void receive(DurableContext<Place, String, String> ctx, Place place) {
            ctx.emit(place.order());
            orders.start(place.order(), 5);
            place.done().send(null);
        }
    }

    private Orders() {}

    /** Hosts the runs on one node and drives them from another, which may be the same. */
    public static String run(Durable host, Durable caller) {
        var tills = host.entities(Shop.TILLS);
        var sales = Workflows.register(host, "sale", Integer.class, Integer.class, (flow, count) -> flow.run(
                Step.ask("sell", Integer.class, tills.get(flow.id()), total -> new Shop.Sell(count, total))
                        .undo((key, _) -> Shop.sell(tills.get(key).withId(key), -count))));
        var hosted = Workflows.register(host, "order", Integer.class, Integer.class, (flow, count) ->
                flow.child("sale", sales, count).join()
                        + flow.awaitSignal("tip", Integer.class, Duration.ofDays(1)).orElseThrow());
        var orders = host == caller ? hosted : Workflows.client(caller, "order", Integer.class, Integer.class);
        var type = EntityType.of("desk", Place.class, String.class, String.class, () -> new Desk(hosted));
        var desks = host.entities(type);
        var front = host == caller ? desks : caller.client(type);
        var seen = new StringBuffer();
        var placed = caller.projectOnDisk("placed", type, String.class, event -> seen.append(event.event()));

        front.get("1").call(done -> new Place("a", done));
        orders.start("a", 5).signal("tip", 1);
        int paid = orders.get("a").result(PATIENCE);
        front.delete("1");
        placed.awaitCaughtUp(PATIENCE);

        var dropped = orders.start("b", 5);
        dropped.retry();
        dropped.skipUndo("sale");
        dropped.cancel();
        try {
            return "completed " + dropped.result(PATIENCE);
        } catch (WorkflowFailedException _) {
            return seen + " " + paid + " " + dropped.status().state();
        }
    }
}
