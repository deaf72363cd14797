package dev.troupe.cluster.testing;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import java.time.Duration;

/** A bank account whose events say who sent what, so that its history can be audited. */
public final class Account implements DurableActor<Account.Command, Account.Event, Account.Books> {
    public static final EntityType<Command> TYPE =
            EntityType.of("account", Command.class, Event.class, Books.class, Account::new);

    /** The {@code number}th order of one sender. */
    public record Order(String sender, long number, String to, long amount) {}

    /** The balance, and how many events have led to it. */
    public record Books(long balance, long version) {}

    public sealed interface Command {}

    public record Transfer(Order order, Reply<Books> reply) implements Command {}

    public record Standing(Order order) implements Command {}

    public record Credit(Order order, String from, long fromVersion) implements Command {}

    public record Read(Reply<Books> reply) implements Command {}

    public record Refer(DurablePid<Command> to, Command command) implements Command {}

    public record Notify(Pid<Worker.Job> worker, int number) implements Command {}

    public record Later(Duration delay, Command command) implements Command {}

    public sealed interface Event {}

    public record Debited(Order order) implements Event {}

    public record Credited(Order order, String from, long fromVersion) implements Event {}

    @Override
    public Books initial() {
        return new Books(0, 0);
    }

    @Override
    public Books apply(Books books, Event event) {
        long change = switch (event) {
            case Debited(var order) -> -order.amount();
            case Credited(var order, var _, var _) -> order.amount();
        };
        return new Books(books.balance() + change, books.version() + 1);
    }

    @Override
    public void receive(DurableContext<Command, Event, Books> ctx, Command command) {
        switch (command) {
            case Transfer(var order, var reply) -> {
                pay(ctx, order);
                reply.send(ctx.state());
            }
            case Standing(var order) -> pay(ctx, order);
            case Credit(var order, var from, long version) -> ctx.emit(new Credited(order, from, version));
            case Read(var reply) -> reply.send(ctx.state());
            case Refer(var to, var inner) -> to.tell(inner);
            case Notify(var worker, int number) -> worker.tell(new Worker.Note(number));
            case Later(var delay, var inner) -> ctx.after("later", delay, inner);
        }
    }

    private static void pay(DurableContext<Command, Event, Books> ctx, Order order) {
        ctx.emit(new Debited(order));
        ctx.entity(TYPE, order.to())
                .tell(new Credit(order, ctx.id(), ctx.state().version()));
    }
}
