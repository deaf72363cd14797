package dev.troupe.testkit.cluster;

import dev.troupe.Backoff;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A durable entity that keeps the name of every operation that it has applied, in order, so that an audit can read them. */
final class Ledger implements DurableActor<Ledger.Message, Ledger.Applied, Ledger.State> {
    static final EntityType<Message> TYPE = EntityType.of(
                    "ledger", Message.class, Applied.class, State.class, Ledger::new)
            .snapshotEvery(5)
            .passivateAfter(Duration.ofSeconds(3))
            .retry(3, Backoff.exponential(Duration.ofMillis(5), Duration.ofMillis(20)));

    sealed interface Message {}

    /** Applies an operation, and answers with all that have been applied. */
    record Apply(String operation, Reply<List<String>> log) implements Message {}

    record Note(String operation) implements Message {}

    record Read(Reply<List<String>> log) implements Message {}

    /** In one turn: an event here, a tell to another ledger, and a timer. */
    record Transfer(String operation, String to, Reply<List<String>> log) implements Message {}

    record Poison(String operation) implements Message {}

    record Applied(String operation) {}

    record State(List<String> log) {}

    static final class Poisoned extends RuntimeException {}

    @Override
    public State initial() {
        return new State(List.of());
    }

    @Override
    public State apply(State state, Applied event) {
        return new State(Stream.concat(state.log().stream(), Stream.of(event.operation()))
                .toList());
    }

    @Override
    public void receive(DurableContext<Message, Applied, State> ctx, Message message) {
        switch (message) {
            case Apply(var operation, var log) -> {
                ctx.emit(new Applied(operation));
                log.send(ctx.state().log());
            }
            case Note(var operation) -> ctx.emit(new Applied(operation));
            case Read(var log) -> log.send(ctx.state().log());
            case Transfer(var operation, var to, var log) -> {
                ctx.emit(new Applied(operation));
                ctx.entity(TYPE, to).tell(new Note("credit " + operation));
                ctx.after(operation, Duration.ofMillis(30), new Note("receipt " + operation));
                log.send(ctx.state().log());
            }
            case Poison(var operation) -> {
                ctx.emit(new Applied(operation));
                throw new Poisoned();
            }
        }
    }
}
