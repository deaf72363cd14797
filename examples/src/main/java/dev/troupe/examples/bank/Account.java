package dev.troupe.examples.bank;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;

/** A bank account. A transfer is a debit here and a stored message to the payee, in one turn. Nothing in it knows
 * which store it is on, or that the payee may be on another node. */
public final class Account implements DurableActor<Account.Order, Account.Entry, Long> {
    /** What every account begins with. */
    public static final long OPENING_BALANCE = 1000;

    /** The accounts. */
    public static final EntityType<Order> TYPE =
            EntityType.of("account", Order.class, Entry.class, Long.class, Account::new);

    /** What an account takes. */
    public sealed interface Order {}

    /** Is refused if the balance does not cover it. */
    public record Transfer(int number, String payee, long amount, Reply<Boolean> paid) implements Order {}

    record Deposit(int number, long amount) implements Order {}

    /** Reads the balance. */
    public record Balance(Reply<Long> reply) implements Order {}

    /** A debit if the amount is negative. */
    public record Entry(int number, long amount) {}

    private Account() {}

    @Override
    public Long initial() {
        return OPENING_BALANCE;
    }

    @Override
    public Long apply(Long balance, Entry entry) {
        return balance + entry.amount();
    }

    @Override
    public void receive(DurableContext<Order, Entry, Long> ctx, Order order) {
        switch (order) {
            case Transfer(int number, String payee, long amount, var paid) -> {
                boolean covered = ctx.state() >= amount;
                if (covered) {
                    ctx.emit(new Entry(number, -amount));
                    ctx.entity(TYPE, payee).tell(new Deposit(number, amount));
                }
                paid.send(covered);
            }
            case Deposit(int number, long amount) -> ctx.emit(new Entry(number, amount));
            case Balance(var reply) -> reply.send(ctx.state());
        }
    }
}
