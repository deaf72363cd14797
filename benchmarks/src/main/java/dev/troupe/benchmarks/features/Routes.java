package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.engine.Sink.Item;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One thread sends through something that picks the receivers. An operation is one delivered message. */
final class Routes {
    private static final int MESSAGES = 400_000;

    private record Keyed(String key, long value, boolean lastOfKey) {}

    private Routes() {}

    static Workload roundRobin(Engine engine, int size) {
        var tally = new Tally();
        Ref<Item> pool = engine.roundRobin(size, () -> new Sink(MESSAGES / size, tally));
        return () -> {
            for (int i = 0; i < MESSAGES; i++) {
                pool.tell(new Item(i));
            }
            tally.await(size, Tally.sumBelow(MESSAGES));
            return MESSAGES;
        };
    }

    static Workload consistentHash(Engine engine, int size) {
        var tally = new Tally();
        List<String> keys = keys(1000);
        Ref<Keyed> pool = engine.consistentHash(
                size,
                () -> new Handler<Keyed>() {
                    private long sum;

                    @Override
                    public void receive(Scope<Keyed> scope, Keyed message) {
                        sum += message.value();
                        if (message.lastOfKey()) {
                            tally.report(sum);
                            sum = 0;
                        }
                    }
                },
                Keyed::key);
        return () -> {
            for (int i = 0; i < MESSAGES; i++) {
                pool.tell(new Keyed(keys.get(i % keys.size()), i, i >= MESSAGES - keys.size()));
            }
            tally.await(keys.size(), Tally.sumBelow(MESSAGES));
            return MESSAGES;
        };
    }

    /** A batch fits a mailbox, since a topic does not wait for a full subscriber. */
    static Workload topic(Engine engine, int subscribers) {
        var tally = new Tally();
        int published = MESSAGES / subscribers;
        Consumer<Item> topic = engine.topic(Item.class, Sink.spawn(engine, subscribers, published, tally));
        return () -> {
            for (int i = 0; i < published; i++) {
                topic.accept(new Item(i));
            }
            tally.await(subscribers, subscribers * Tally.sumBelow(published));
            return MESSAGES;
        };
    }

    static Workload entities(Engine engine, int count) {
        var tally = new Tally();
        List<String> ids = keys(count);
        BiConsumer<String, Item> entities = engine.entities(() -> new Sink(MESSAGES / count, tally));
        return () -> {
            for (int i = 0; i < MESSAGES; i++) {
                entities.accept(ids.get(i % count), new Item(i));
            }
            tally.await(count, Tally.sumBelow(MESSAGES));
            return MESSAGES;
        };
    }

    static List<String> keys(int count) {
        return IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
    }
}
