package dev.troupe.telemetry;

import dev.troupe.Backoff;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** A durable actor that sends, sets a timer, crashes and answers. */
final class Account implements DurableActor<Account.Command, Long, Long> {
    static final EntityType<Command> TYPE = EntityType.of(
                    "accounts", Command.class, Long.class, Long.class, Account::new)
            .retry(2, Backoff.none());

    /** What {@link Hold} waits for. */
    static volatile CountDownLatch held = new CountDownLatch(0);

    sealed interface Command {}

    record Transfer(String to) implements Command {}

    record Credit() implements Command {}

    record Remind() implements Command {}

    record Poison() implements Command {}

    record Hold() implements Command {}

    record Deposit(Reply<Long> balance) implements Command {}

    @Override
    public Long initial() {
        return 0L;
    }

    @Override
    public Long apply(Long balance, Long amount) {
        return balance + amount;
    }

    @Override
    public void receive(DurableContext<Command, Long, Long> ctx, Command command) throws InterruptedException {
        switch (command) {
            case Transfer(String to) -> ctx.entity(TYPE, to).tell(new Credit());
            case Credit() -> ctx.after("remind", Duration.ofMillis(1), new Remind());
            case Remind() -> ctx.emit(1L);
            case Hold() -> held.await();
            case Poison() -> throw new IllegalStateException("a planned crash");
            case Deposit(Reply<Long> balance) -> {
                ctx.emit(1L);
                balance.send(ctx.state());
            }
        }
    }
}
