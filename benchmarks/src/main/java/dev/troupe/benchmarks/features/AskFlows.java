package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Answer;
import dev.troupe.benchmarks.engine.Echo;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks that do not block a thread outside the system. An operation is one ask. */
final class AskFlows {
    private sealed interface Message {}

    private record Request(long hops, Answer<Message> answer) implements Message {}

    private record Response(long hops) implements Message {}

    private record Go() implements Message {}

    private AskFlows() {}

    /** One thread sends a window of requests, and then collects the answers. */
    static Workload async(Engine engine, int window) {
        Ref<Echo> actor = Echo.spawn(engine);
        return () -> {
            List<CompletableFuture<Echo.Echoed>> answers = IntStream.range(0, window)
                    .mapToObj(i -> actor.<Echo.Echoed>askAsync(answer -> new Echo(i, answer)))
                    .toList();
            Tally.check(
                    answers.stream().mapToLong(answer -> answer.join().number()).sum(), Tally.sumBelow(window + 1L));
            return window;
        };
    }

    /** An actor asks the first of a chain, one request at a time, and each asks the next before it answers. */
    static Workload chain(Engine engine, int length) {
        Ref<Message> head = engine.spawn(() -> (_, message) -> {
            var request = (Request) message;
            request.answer().send(new Response(request.hops()));
        });
        for (int i = 1; i < length; i++) {
            Ref<Message> next = head;
            head = engine.spawn(() -> new Link(next));
        }
        Ref<Message> first = head;
        int requests = 20_000 / length;
        var tally = new Tally();
        Ref<Message> caller = engine.spawn(() -> {
            var sink = new Sink(requests, tally);
            return (scope, message) -> {
                if (!(message instanceof Response(long hops))) {
                    scope.ask(first, answer -> new Request(1, answer));
                } else if (!sink.add(hops)) {
                    scope.self().tell(new Go());
                }
            };
        });
        return () -> {
            caller.tell(new Go());
            tally.await(1, (long) requests * length);
            return (long) requests * length;
        };
    }

    private static final class Link implements Handler<Message> {
        private final Ref<Message> next;
        private @Nullable Answer<Message> pending;

        Link(Ref<Message> next) {
            this.next = next;
        }

        @Override
        public void receive(Scope<Message> scope, Message message) throws Exception {
            if (message instanceof Request request) {
                pending = request.answer();
                scope.ask(next, answer -> new Request(request.hops() + 1, answer));
            } else {
                Objects.requireNonNull(pending).send(new Response(((Response) message).hops()));
            }
        }
    }
}
