package dev.troupe.durable;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A process that moves money between accounts until it is killed, and prints what it tries and what is acknowledged. */
final class Bank {
    static final int ACCOUNTS = 12;
    static final long OPENING_BALANCE = 1000;
    static final Duration LEASE = Duration.ofMillis(300);
    static final EntityType<Order> TYPE = EntityType.of("account", Order.class, Entry.class, Long.class, Account::new)
            .snapshotEvery(20)
            .maxLive(ACCOUNTS - 2);

    private static final int CLIENTS = 16;

    /** How a transfer is made follows from its number. All but the last way can safely be tried again. */
    enum Way {
        ASK_WITH_ID,
        TELL_WITH_ID,
        THROUGH_A_TIMER,
        PLAIN_TELL;

        static Way of(long transfer) {
            return values()[(int) (transfer % values().length)];
        }
    }

    sealed interface Order {}

    record Pay(long transfer, String to, long amount, Reply<Long> balance) implements Order {}

    record PayUnanswered(long transfer, String to, long amount) implements Order {}

    record PayLater(long transfer, String to, long amount) implements Order {}

    record Receive(long transfer, String from, long amount) implements Order {}

    record Balance(Reply<Long> reply) implements Order {}

    sealed interface Entry {}

    record Debited(long transfer, String to, long amount) implements Entry {}

    record Credited(long transfer, String from, long amount) implements Entry {}

    private Bank() {}

    /** Takes the store's URL, the first new transfer's number, and the numbers of earlier ones to try again. */
    public static void main(String[] arguments) {
        var system =
                ActorSystem.builder("bank").askTimeout(Duration.ofMinutes(2)).build();
        DurableEntities<Order> accounts =
                Durable.open(system, TestStore.at(arguments[0]), LEASE).entities(TYPE);
        var next = new AtomicLong(Long.parseLong(arguments[1]));
        Stream.of(arguments)
                .skip(2)
                .forEach(again -> Thread.startVirtualThread(() -> transfer(accounts, Long.parseLong(again))));
        for (int client = 0; client < CLIENTS; client++) {
            Thread.startVirtualThread(() -> {
                while (!Thread.interrupted()) {
                    transfer(accounts, next.getAndIncrement());
                }
            });
        }
    }

    private static void transfer(DurableEntities<Order> accounts, long transfer) {
        var random = new SplittableRandom(transfer);
        DurablePid<Order> from = accounts.get("a" + random.nextInt(ACCOUNTS));
        String to = "a" + random.nextInt(ACCOUNTS);
        long amount = 1L + random.nextInt(100);
        Pid<Order> once = from.withId("t" + transfer);
        System.out.println("try " + transfer);
        try {
            boolean acknowledged = switch (Way.of(transfer)) {
                case ASK_WITH_ID -> once.<Long>ask(reply -> new Pay(transfer, to, amount, reply)) != null;
                case TELL_WITH_ID -> once.tell(new PayUnanswered(transfer, to, amount));
                case THROUGH_A_TIMER -> once.tell(new PayLater(transfer, to, amount));
                case PLAIN_TELL -> from.tell(new PayUnanswered(transfer, to, amount));
            };
            System.out.println((acknowledged ? "ack " : "failed ") + transfer);
        } catch (RuntimeException e) {
            System.out.println("failed " + transfer + " " + e);
        }
    }

    private static final class Account implements DurableActor<Order, Entry, Long> {
        @Override
        public Long initial() {
            return OPENING_BALANCE;
        }

        @Override
        public Long apply(Long balance, Entry entry) {
            return switch (entry) {
                case Debited debit -> balance - debit.amount();
                case Credited credit -> balance + credit.amount();
            };
        }

        @Override
        public void receive(DurableContext<Order, Entry, Long> ctx, Order order) {
            switch (order) {
                case Pay(long transfer, String to, long amount, var balance) -> {
                    receive(ctx, new PayUnanswered(transfer, to, amount));
                    balance.send(ctx.state());
                }
                case PayUnanswered(long transfer, String to, long amount) -> {
                    ctx.emit(new Debited(transfer, to, amount));
                    ctx.entity(TYPE, to).tell(new Receive(transfer, ctx.id(), amount));
                }
                case PayLater(long transfer, String to, long amount) ->
                    // Under a key of its own, so that taking effect twice would pay twice.
                    ctx.after(
                            UUID.randomUUID().toString(),
                            Duration.ofMillis(amount),
                            new PayUnanswered(transfer, to, amount));
                case Receive(long transfer, String from, long amount) -> ctx.emit(new Credited(transfer, from, amount));
                case Balance(var reply) -> reply.send(ctx.state());
            }
        }
    }
}
