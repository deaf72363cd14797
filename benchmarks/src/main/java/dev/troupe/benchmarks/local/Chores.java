package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.engine.Sink.Item;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Actors whose handlers take long, because they block or compute. An operation is one message. */
final class Chores {
    private static final int STEPS = 15_000_000; // about 25 ms

    private interface Chore {
        long apply(long input) throws InterruptedException;
    }

    private Chores() {}

    static Workload waiting(Engine engine, int actors, int each, Duration wait) {
        return workload(engine, actors, each, Tally.sumBelow(each), input -> {
            Thread.sleep(wait);
            return input;
        });
    }

    static Workload computing(Engine engine, int actors, int each) {
        return workload(
                engine,
                actors,
                each,
                LongStream.range(0, each).map(Chores::compute).sum(),
                Chores::compute);
    }

    /** A chain of xorshift steps, which the JIT can neither skip nor vectorise. */
    static long compute(long input) {
        long state = input + 1;
        for (int i = 0; i < STEPS; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return state;
    }

    private static Workload workload(Engine engine, int actors, int each, long sumPerActor, Chore chore) {
        var tally = new Tally();
        Supplier<Handler<Item>> worker = () -> {
            var sink = new Sink(each, tally);
            return (_, item) -> sink.add(chore.apply(item.value()));
        };
        List<Ref<Item>> workers =
                Stream.generate(() -> engine.spawn(worker)).limit(actors).toList();
        return () -> {
            for (int i = 0; i < each; i++) {
                Flows.sendToEach(workers, i);
            }
            tally.await(actors, actors * sumPerActor);
            return (long) actors * each;
        };
    }
}
