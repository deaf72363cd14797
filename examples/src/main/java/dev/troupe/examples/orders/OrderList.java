package dev.troupe.examples.orders;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projector;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The read model behind "list my orders": one customer's latest orders. As an entity, it works on any store and node. */
final class OrderList implements DurableActor<OrderList.Message, Order, OrderList.Latest> {
    static final EntityType<Message> TYPE =
            EntityType.of("order-list", Message.class, Order.class, Latest.class, OrderList::new);

    sealed interface Message {}

    record Show(Order order) implements Message {}

    record Read(Reply<Latest> reply) implements Message {}

    /** At most a hundred, newest first. */
    record Latest(List<Order> orders) {
        Latest with(Order order) {
            return new Latest(Stream.concat(
                            Stream.of(order),
                            orders.stream().filter(other -> !other.id().equals(order.id())))
                    .sorted(Comparator.comparing(Order::placedAt).reversed().thenComparing(Order::id))
                    .limit(100)
                    .toList());
        }
    }

    /** Sorts the events of all orders into their customers' lists. */
    record Sorter(DurableEntities<Message> lists) implements Projector.Batched<Order> {
        @Override
        public void handleAll(List<Projected<Order>> changes) {
            lists.tellAll(changes.stream()
                    .map(change -> Map.entry(change.event().cart().customer(), new Show(change.event())))
                    .toList());
        }

        @Override
        public void reset() {
            for (var some = lists.ids("", 1000); !some.isEmpty(); some = lists.ids(some.getLast(), 1000)) {
                some.forEach(lists::delete);
            }
        }
    }

    @Override
    public Latest initial() {
        return new Latest(List.of());
    }

    @Override
    public Latest apply(Latest latest, Order order) {
        return latest.with(order);
    }

    @Override
    public void receive(DurableContext<Message, Order, Latest> ctx, Message message) {
        switch (message) {
            case Read(var reply) -> reply.send(ctx.state());
            case Show(var order) -> {
                // A projection may send an event again.
                if (ctx.state().orders().stream()
                        .noneMatch(shown -> shown.id().equals(order.id()) && !order.isAheadOf(shown))) {
                    ctx.emit(order);
                }
            }
        }
    }
}
