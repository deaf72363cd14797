package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.engine.Sink.Item;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One-way traffic, sent as fast as the sender can. An operation is one message. */
final class Flows {
    private record Go(int count) {}

    private Flows() {}

    /** One actor sends to another from a single turn. */
    static Workload stream(Engine engine, int count) {
        var tally = new Tally();
        Ref<Item> sink = engine.spawn(() -> new Sink(count, tally));
        Ref<Go> source = engine.spawn(() -> (_, go) -> send(sink, go.count()));
        return () -> {
            source.tell(new Go(count));
            tally.await(1, Tally.sumBelow(count));
            return count;
        };
    }

    /** Several platform threads send to one actor. */
    static Workload fanIn(Engine engine, int threads, int each) {
        var tally = new Tally();
        long count = (long) threads * each;
        Ref<Item> sink = engine.spawn(() -> new Sink(count, tally));
        ExecutorService senders = Executors.newFixedThreadPool(threads);
        Workload workload = () -> {
            for (int i = 0; i < threads; i++) {
                senders.execute(() -> send(sink, each));
            }
            tally.await(1, threads * Tally.sumBelow(each));
            return count;
        };
        return workload.closing(senders);
    }

    /** One platform thread sends to many actors in turn. */
    static Workload fanOut(Engine engine, int actors, int each) {
        var tally = new Tally();
        List<Ref<Item>> sinks = Sink.spawn(engine, actors, each, tally);
        return () -> {
            for (int i = 0; i < each; i++) {
                sendToEach(sinks, i);
            }
            tally.await(actors, actors * Tally.sumBelow(each));
            return (long) actors * each;
        };
    }

    static void sendToEach(List<Ref<Item>> actors, long value) {
        for (Ref<Item> actor : actors) {
            actor.tell(new Item(value));
        }
    }

    private static void send(Ref<Item> sink, int count) {
        for (int i = 0; i < count; i++) {
            sink.tell(new Item(i));
        }
    }
}
