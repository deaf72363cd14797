package dev.troupe.workflow;

import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Recorded;
import java.util.List;

/** Durable purses for steps to debit. They use only the API of 0.1.0, since {@link InFlightRuns} needs them. */
record Purses(DurableEntities<Purses.Message> entities) {
    static final EntityType<Message> TYPE = EntityType.of("purse", Message.class, Long.class, Long.class, Purse::new);

    sealed interface Message {}

    /** Is declined above 1,000. */
    record Debit(long cents, Reply<Boolean> paid) implements Message {}

    record Credit(long cents, Reply<Void> done) implements Message {}

    record Move(long cents, Reply<Void> done) implements Message {}

    /** Crashes the purse if it is 0. */
    record Tip(long cents) implements Message {}

    /** Takes effect, and is then refused. */
    record Botch(Reply<Void> done) implements Message {}

    private static final class Purse implements DurableActor<Message, Long, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long total, Long cents) {
            return total + cents;
        }

        @Override
        public void receive(DurableContext<Message, Long, Long> ctx, Message message) {
            switch (message) {
                case Debit(long cents, var paid) -> {
                    if (cents <= 1000) {
                        ctx.emit(-cents);
                    }
                    paid.send(cents <= 1000);
                }
                case Credit(long cents, var done) -> {
                    ctx.emit(cents);
                    done.send(null);
                }
                case Move(long cents, var done) -> {
                    ctx.emit(cents);
                    done.send(null);
                }
                case Tip(long cents) -> ctx.emit(cents * cents / cents);
                case Botch(var done) -> {
                    ctx.emit(1L);
                    done.fail(new IllegalStateException("botched"));
                }
            }
        }
    }

    static Purses on(Durable durable) {
        return new Purses(durable.entities(TYPE));
    }

    DurablePid<Message> get(String id) {
        return entities.get(id);
    }

    List<Long> bookings(String id) {
        return entities.history(id, Long.class, 0, 100).stream()
                .map(Recorded::event)
                .toList();
    }
}
