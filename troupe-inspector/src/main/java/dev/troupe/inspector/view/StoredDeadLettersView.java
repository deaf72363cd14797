package dev.troupe.inspector.view;

import dev.troupe.durable.StoredDeadLetter;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.TypeInspection.MessageKey;
import java.util.List;

/** One type's dead letters in the store (D5). This class is loaded only if {@code troupe-durable} is there. */
record StoredDeadLettersView(String type, Paged<Letter> letters, long restMillis) {
    private static final long REST_MILLIS = 3000; // every look reads and decodes the messages

    /** The id is the one that {@code redeliver} takes, as text. */
    record Letter(String id, long at, String target, Rows.Message message, String cause, String traceId) {}

    static StoredDeadLettersView of(ViewContext context, RequestParameters query) {
        String name = StoreSummary.chosen(query, context.store().deadLetters());
        HostedType type = StoredTypes.named(StoredTypes.all(context.systemRuntime), HostedType::name, "type", name);
        String entity = query.get("entity");
        List<MessageKey> keys = type.inspection().deadLetters(entity, query.number("after"), Paged.SIZE + 1);
        List<Letter> letters = keys.stream()
                .limit(Paged.SIZE)
                .flatMap(key -> type.entities().deadLetters(key.id() - 1, 1).stream() // singly, as each may be large
                        .filter(letter -> letter.id() == key.id()))
                .map(letter -> row(name, letter, context.contents))
                .toList();
        long total = type.inspection().countDeadLetters(entity, Paged.MOST_COUNTED);
        String next = Paged.next(keys, key -> Long.toString(key.id()));
        return new StoredDeadLettersView(
                name, new Paged<>(letters, total, total == Paged.MOST_COUNTED, next), REST_MILLIS);
    }

    private static Letter row(String type, StoredDeadLetter<?> letter, ContentPolicy contents) {
        return new Letter(
                Long.toString(letter.id()),
                letter.at().toEpochMilli(),
                StoredTypes.path(type, letter.entity()),
                letter.message().map(contents::message).orElse(Rows.Message.UNDECODABLE),
                contents.failure(letter.reason()),
                letter.traceId());
    }
}
