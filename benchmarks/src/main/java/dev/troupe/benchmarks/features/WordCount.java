package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One thread deals lines of text to splitters, which send each word to the counter that owns it. A few words are far
 * more common than the rest, as in real text. An operation is one word.
 */
final class WordCount implements Workload {
    private static final int LINES = 20_000;
    private static final int WORDS_PER_LINE = 12;
    private static final int VOCABULARY = 10_000;
    private static final int SPLITTERS = 4;

    private sealed interface ToSplitter {}

    private sealed interface ToCounter {}

    private record Line(String text) implements ToSplitter {}

    private record Word(String text) implements ToCounter {}

    private record End() implements ToSplitter, ToCounter {}

    private final Tally tally = new Tally();
    private final List<String> lines;
    private final List<Ref<ToCounter>> counters;
    private final List<Ref<ToSplitter>> splitters;
    private final long expected;

    WordCount(Engine engine, int count) {
        var random = new SplittableRandom(1);
        lines = Stream.generate(() -> Stream.generate(() -> "w" + (int) Math.pow(VOCABULARY, random.nextDouble()))
                        .limit(WORDS_PER_LINE)
                        .collect(Collectors.joining(" ")))
                .limit(LINES)
                .toList();
        expected = sumOfSquares(lines.stream()
                .flatMap(line -> Stream.of(line.split(" ", -1)))
                .collect(Collectors.toMap(word -> word, _ -> 1, Integer::sum)));
        counters = Stream.generate(() -> engine.<ToCounter>spawn(Counter::new))
                .limit(count)
                .toList();
        splitters = Stream.generate(() -> engine.<ToSplitter>spawn(() -> (_, message) -> split(message)))
                .limit(SPLITTERS)
                .toList();
    }

    /** Unlike the plain sum, this is wrong if two counters have shared a word. */
    private static long sumOfSquares(Map<String, Integer> counts) {
        return counts.values().stream().mapToLong(count -> (long) count * count).sum();
    }

    @Override
    public long batch() throws InterruptedException {
        for (int i = 0; i < LINES; i++) {
            splitters.get(i % SPLITTERS).tell(new Line(lines.get(i)));
        }
        splitters.forEach(splitter -> splitter.tell(new End()));
        tally.await(counters.size(), expected);
        return (long) LINES * WORDS_PER_LINE;
    }

    private void split(ToSplitter message) {
        switch (message) {
            case Line(String text) -> {
                for (String word : text.split(" ", -1)) {
                    counters.get(Math.floorMod(word.hashCode(), counters.size()))
                            .tell(new Word(word));
                }
            }
            case End end -> counters.forEach(counter -> counter.tell(end));
        }
    }

    private final class Counter implements Handler<ToCounter> {
        private final Map<String, Integer> counts = new HashMap<>();
        private int ends;

        @Override
        public void receive(Scope<ToCounter> scope, ToCounter message) {
            if (message instanceof Word(String text)) {
                counts.merge(text, 1, Integer::sum);
            } else if (++ends == SPLITTERS) {
                tally.report(sumOfSquares(counts));
                counts.clear();
                ends = 0;
            }
        }
    }
}
