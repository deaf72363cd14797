package dev.troupe.examples.orders;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.orders.Order.Status;
import java.util.Optional;

/** Keeps one order, and sends its shipping notice. A change that does not move it forward is ignored, so repeats are safe. */
final class OrderDesk implements DurableActor<OrderDesk.Message, Order, OrderDesk.State> {
    static final EntityType<Message> TYPE =
            EntityType.of("order", Message.class, Order.class, State.class, OrderDesk::new);

    sealed interface Message {}

    /** The reply is the order as it then stands. */
    record Advance(Order to, Reply<Order> reply) implements Message {}

    record Read(Reply<Optional<Order>> reply) implements Message {}

    record State(Optional<Order> order) {}

    @Override
    public State initial() {
        return new State(Optional.empty());
    }

    @Override
    public State apply(State state, Order order) {
        return new State(Optional.of(order));
    }

    @Override
    public void receive(DurableContext<Message, Order, State> ctx, Message message) {
        Optional<Order> before = ctx.state().order();
        switch (message) {
            case Read(var reply) -> reply.send(before);
            case Advance(var to, var reply)
            when before.isPresent() && !to.isAheadOf(before.get()) -> reply.send(before.get());
            case Advance(var to, var reply) -> {
                ctx.emit(to);
                // The notice is stored with the event, and reaches the warehouse exactly once.
                var warehouse = ctx.entity(Warehouse.TYPE, to.cart().sku());
                if (to.status() == Status.CONFIRMED) {
                    warehouse.tell(new Warehouse.Notice(to.id(), to.cart().quantity()));
                } else if (before.isPresent() && before.get().status() == Status.CONFIRMED) {
                    warehouse.tell(new Warehouse.Notice(to.id(), -to.cart().quantity()));
                }
                reply.send(to);
            }
        }
    }
}
