package dev.troupe.benchmarks.durable;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A message's or an event's content, of a chosen size: a text, or a structure of records and lists. */
public record Cargo(String text, List<Line> lines) {
    static final Cargo NONE = new Cargo("", List.of());

    private static final int LINE_BYTES = 80; // as CBOR, with its names

    /** A line of an order. */
    public record Line(String sku, int quantity, long cents, List<String> tags) {}

    /** Returns words from a vocabulary of 5,000, which compress about as well as prose does. */
    static Cargo ofText(int bytes) {
        var random = new Random(1);
        List<String> words = Stream.generate(() -> word(random)).limit(5000).toList();
        var text = new StringBuilder();
        while (text.length() < bytes) {
            text.append(words.get(random.nextInt(1 + random.nextInt(words.size()))))
                    .append(' ');
        }
        return new Cargo(text.substring(0, bytes), List.of());
    }

    static Cargo ofRecords(int bytes) {
        var random = new Random(1);
        return new Cargo(
                "",
                Stream.generate(() -> new Line(
                                "sku-" + random.nextInt(1_000_000_000),
                                1 + random.nextInt(20),
                                random.nextInt(1_000_000),
                                List.of(word(random), word(random), word(random))))
                        .limit(bytes / LINE_BYTES)
                        .toList());
    }

    private static String word(Random random) {
        var word = new StringBuilder();
        random.ints(3 + random.nextInt(7), 'a', 'z' + 1).forEach(word::appendCodePoint);
        return word.toString();
    }
}
