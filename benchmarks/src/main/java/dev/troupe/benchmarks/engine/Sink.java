package dev.troupe.benchmarks.engine;

import dev.troupe.benchmarks.harness.Tally;
import java.util.List;
import java.util.stream.Stream;

/** An actor that adds up numbers, and reports their sum each time it has had a given count of them. */
public final class Sink implements Handler<Sink.Item> {
    /** A number to add. */
    public record Item(long value) {}

    private final long perReport;
    private final Tally tally;
    private long count;
    private long sum;

    /** Reports after every {@code perReport} items. */
    public Sink(long perReport, Tally tally) {
        this.perReport = perReport;
        this.tally = tally;
    }

    /** Starts several top-level sinks. */
    public static List<Ref<Item>> spawn(Engine engine, int sinks, long perReport, Tally tally) {
        return Stream.generate(() -> engine.<Item>spawn(() -> new Sink(perReport, tally)))
                .limit(sinks)
                .toList();
    }

    @Override
    public void receive(Scope<Item> scope, Item item) {
        add(item.value());
    }

    /** Adds a number, for an actor that keeps a sink as its state. Returns whether that led to a report. */
    public boolean add(long value) {
        sum += value;
        if (++count < perReport) {
            return false;
        }
        tally.report(sum);
        count = 0;
        sum = 0;
        return true;
    }
}
