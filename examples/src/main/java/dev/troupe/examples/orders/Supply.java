package dev.troupe.examples.orders;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import java.time.Duration;

/**
 * Something of which there are only so many: the units of a product, or the uses of a coupon. It keeps no list of whom it
 * has served. Callers send message ids, and the runtime answers a repeat with the first reply.
 */
public final class Supply implements DurableActor<Supply.Message, Supply.Event, Supply.Level> {
    /** Products, by SKU. */
    public static final EntityType<Message> STOCK = type("stock");

    /** Coupons, by code. */
    public static final EntityType<Message> COUPON = type("coupon");

    /** What a supply takes. */
    public sealed interface Message {}

    /** Adds so many, and sets what each is worth. */
    public record Add(Level more, Reply<Level> reply) implements Message {}

    /** Reads the level. */
    public record Read(Reply<Level> reply) implements Message {}

    record Take(String order, int count, Reply<Grant> reply) implements Message {}

    record PutBack(String order, int count, Reply<Level> reply) implements Message {}

    /** The answer to {@link Take}, with what all that was taken is worth. */
    record Grant(boolean granted, long cents) {}

    /** What is stored. */
    public sealed interface Event {}

    record Added(int count, int cents) implements Event {}

    /** A negative count was put back. */
    record Taken(String order, int count) implements Event {}

    /**
     * How many there are.
     *
     * @param cents the price of a unit, or the discount of a coupon
     */
    public record Level(long count, int cents) {}

    private Supply() {}

    private static EntityType<Message> type(String name) {
        return EntityType.of(name, Message.class, Event.class, Level.class, Supply::new)
                .rememberIds(Duration.parse(System.getProperty("shop.rememberIds", "P7D")));
    }

    @Override
    public Level initial() {
        return new Level(0, 0);
    }

    @Override
    public Level apply(Level level, Event event) {
        return switch (event) {
            case Added(int count, int cents) -> new Level(level.count() + count, cents);
            case Taken(var _, int count) -> new Level(level.count() - count, level.cents());
        };
    }

    @Override
    public void receive(DurableContext<Message, Event, Level> ctx, Message message) {
        switch (message) {
            case Read(var reply) -> reply.send(ctx.state());
            case Add(var more, var reply)
            when more.count() < 0 || more.count() > 1_000_000_000 || more.cents() < 0 ->
                reply.fail(
                        new IllegalArgumentException("The count must be from 0 to a billion, and the cents 0 or more"));
            case Add(var more, var reply) -> {
                ctx.emit(new Added((int) more.count(), more.cents()));
                reply.send(ctx.state());
            }
            case Take(var _, int count, var reply) when count > ctx.state().count() -> reply.send(new Grant(false, 0));
            case Take(var order, int count, var reply) -> {
                ctx.emit(new Taken(order, count));
                reply.send(new Grant(true, (long) count * ctx.state().cents()));
            }
            case PutBack(var order, int count, var reply) -> {
                ctx.emit(new Taken(order, -count));
                reply.send(ctx.state());
            }
        }
    }
}
