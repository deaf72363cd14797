package dev.troupe.durable;

import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A durable actor that writes down each text that it gets, unless the test has given a step for that text. */
final class Diary {
    sealed interface Msg {}

    record Write(String text) implements Msg {}

    /** Answered with the number of entries. */
    record Call(String text, Reply<Integer> reply) implements Msg {}

    record Read(Reply<List<String>> reply) implements Msg {}

    record Greet(Pid<String> whom) implements Msg {}

    record Written(String text) {}

    record Entries(List<String> texts) {}

    interface Step {
        /** The reply is null for a {@link Write}. */
        void run(DurableContext<Msg, Written, Entries> ctx, Reply<Integer> reply) throws Exception;
    }

    static final String RECOVERED = "(recovered)";

    final AtomicInteger instances = new AtomicInteger();
    final AtomicInteger applied = new AtomicInteger();
    volatile Supplier<List<String>> initial = ArrayList::new;
    private final Map<String, Step> steps = new ConcurrentHashMap<>();

    void on(String text, Step step) {
        steps.put(text, step);
    }

    void forget(String text) {
        steps.remove(text);
    }

    EntityType<Msg> type(String name) {
        return EntityType.of(name, Msg.class, Written.class, Entries.class, Keeper::new)
                .retry(5, Backoff.none());
    }

    private final class Keeper implements DurableActor<Msg, Written, Entries> {
        Keeper() {
            instances.incrementAndGet();
        }

        @Override
        public Entries initial() {
            return new Entries(initial.get());
        }

        @Override
        public Entries apply(Entries state, Written event) {
            applied.incrementAndGet();
            var mutable = state.texts() instanceof ArrayList ? state : new Entries(new ArrayList<>(state.texts()));
            mutable.texts().add(event.text()); // in place, so that a turn that is thrown away leaves a trace
            return mutable;
        }

        @Override
        public void recovered(DurableContext<Msg, Written, Entries> ctx) throws Exception {
            steps.getOrDefault(RECOVERED, (_, _) -> {}).run(ctx, null);
        }

        @Override
        public void receive(DurableContext<Msg, Written, Entries> ctx, Msg message) throws Exception {
            switch (message) {
                case Write(String text) -> handle(ctx, text, null);
                case Call(String text, var reply) -> handle(ctx, text, reply);
                case Read(var reply) -> reply.send(List.copyOf(ctx.state().texts()));
                case Greet(var whom) -> ctx.emit(new Written(whom.path() + " " + whom.tell("hello")));
            }
        }

        private void handle(DurableContext<Msg, Written, Entries> ctx, String text, Reply<Integer> reply)
                throws Exception {
            Step step = steps.get(text);
            if (step != null) {
                step.run(ctx, reply);
                return;
            }
            ctx.emit(new Written(text));
            if (reply != null) {
                reply.send(ctx.state().texts().size());
            }
        }
    }
}
