package dev.troupe.examples.orders;

import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;

/** Takes the shipping notices for one product, and only records them. */
final class Warehouse implements DurableActor<Warehouse.Notice, Warehouse.Notice, Warehouse.Shipped> {
    static final EntityType<Notice> TYPE =
            EntityType.of("warehouse", Notice.class, Notice.class, Shipped.class, Warehouse::new);

    /** A negative quantity recalls an earlier notice. */
    record Notice(String order, int quantity) {}

    record Shipped(long units) {}

    @Override
    public Shipped initial() {
        return new Shipped(0);
    }

    @Override
    public Shipped apply(Shipped state, Notice notice) {
        return new Shipped(state.units() + notice.quantity());
    }

    @Override
    public void receive(DurableContext<Notice, Notice, Shipped> ctx, Notice notice) {
        ctx.emit(notice);
    }
}
