package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.StoredDeadLetter;
import dev.troupe.durable.spi.DurableExtension;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The dead letters in the store (D5). This class is loaded only if {@code troupe-durable} is there. */
record StoredDeadLettersView(List<Letter> letters, long restMillis) {
    private static final int PER_TYPE = 50;
    private static final long REST_MILLIS = 5000; // every look reads and decodes the messages

    /** The id is the one that {@code redeliver} takes, as text. */
    record Letter(String id, long at, String target, Rows.Message message, String cause, String traceId) {}

    static boolean areIn(SystemRuntime systemRuntime) {
        return nodes(systemRuntime).findAny().isPresent();
    }

    private static Stream<DurableExtension> nodes(SystemRuntime systemRuntime) {
        return DurableExtension.openOn(systemRuntime.system()).stream();
    }

    static StoredDeadLettersView of(ViewContext context) {
        return new StoredDeadLettersView(
                nodes(context.systemRuntime)
                        .flatMap(node -> letters(node, context.contents))
                        .sorted(Comparator.comparingLong(Letter::at))
                        .toList(),
                REST_MILLIS);
    }

    private static Stream<Letter> letters(DurableExtension node, ContentPolicy contents) {
        return node.hosts().stream()
                .flatMap(host -> host.entities().deadLetters(0, PER_TYPE).stream()
                        .map(letter -> row(host.name(), letter, contents)));
    }

    private static Letter row(String type, StoredDeadLetter<?> letter, ContentPolicy contents) {
        return new Letter(
                Long.toString(letter.id()),
                letter.at().toEpochMilli(),
                "/user/" + type + "/" + Paths.segment(letter.entity()),
                letter.message().map(contents::message).orElse(new Rows.Message("(undecodable)", null)),
                contents.failure(letter.reason()),
                letter.traceId());
    }
}
