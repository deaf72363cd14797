package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Answer;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Virtual threads ask a front actor, which starts a child for each request. The child sets a deadline, queries every
 * shard, answers with the sum and stops. An operation is one request.
 */
final class ScatterGather implements Workload {
    private static final int CALLERS = 64;
    private static final int REQUESTS_EACH = 100;
    private static final Duration DEADLINE = Duration.ofSeconds(10);

    private sealed interface Message {}

    private record Request(long term, Answer<Total> answer) implements Message {}

    private record Part(long value) implements Message {}

    private record TooLate() implements Message {}

    private record Query(long term, Ref<Message> gatherer) {}

    private record Total(long value) {}

    private final ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor();
    private final List<Ref<Query>> shards;
    private final Ref<Request> front;

    ScatterGather(Engine engine, int count) {
        shards = IntStream.range(0, count)
                .mapToObj(shard ->
                        engine.<Query>spawn(() -> (_, query) -> query.gatherer().tell(new Part(query.term() * shard))))
                .toList();
        front = engine.spawn(
                () -> (scope, request) -> scope.<Message>spawn(Gatherer::new).tell(request));
    }

    @Override
    public long batch() throws Exception {
        Callable<Integer> caller = () -> {
            for (int i = 0; i < REQUESTS_EACH; i++) {
                long term = i;
                Total total = front.<Total>ask(answer -> new Request(term, answer));
                Tally.check(total.value(), term * Tally.sumBelow(shards.size()));
            }
            return REQUESTS_EACH;
        };
        long requests = 0;
        for (Future<Integer> done : callers.invokeAll(Collections.nCopies(CALLERS, caller))) {
            requests += done.get();
        }
        return requests;
    }

    @Override
    public void close() {
        callers.close();
    }

    private final class Gatherer implements Handler<Message> {
        private Answer<Total> answer = _ -> {};
        private int parts;
        private long sum;

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Request request -> {
                    answer = request.answer();
                    scope.after("deadline", DEADLINE, new TooLate());
                    shards.forEach(shard -> shard.tell(new Query(request.term(), scope.self())));
                }
                case Part(long value) -> {
                    sum += value;
                    if (++parts == shards.size()) {
                        finish(scope, sum);
                    }
                }
                case TooLate _ -> finish(scope, -1);
            }
        }

        private void finish(Scope<Message> scope, long total) {
            answer.send(new Total(total));
            scope.stop();
        }
    }
}
