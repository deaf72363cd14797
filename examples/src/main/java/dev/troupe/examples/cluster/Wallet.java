package dev.troupe.examples.cluster;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;

/** A balance. Nothing in it knows that the wallet it pays may be on another node. */
final class Wallet implements DurableActor<Wallet.Message, Wallet.Changed, Long> {
    static final EntityType<Message> TYPE =
            EntityType.of("wallet", Message.class, Changed.class, Long.class, Wallet::new);

    sealed interface Message {}

    record Pay(String to, long amount, Reply<Long> reply) implements Message {}

    record Receive(long amount) implements Message {}

    record Balance(Reply<Long> reply) implements Message {}

    record Changed(long by) {}

    @Override
    public Long initial() {
        return 0L;
    }

    @Override
    public Long apply(Long balance, Changed event) {
        return balance + event.by();
    }

    @Override
    public void receive(DurableContext<Message, Changed, Long> ctx, Message message) {
        switch (message) {
            case Pay(var to, long amount, var reply) -> {
                ctx.emit(new Changed(-amount));
                ctx.entity(TYPE, to).tell(new Receive(amount));
                reply.send(ctx.state());
            }
            case Receive(long amount) -> ctx.emit(new Changed(amount));
            case Balance(var reply) -> reply.send(ctx.state());
        }
    }
}
