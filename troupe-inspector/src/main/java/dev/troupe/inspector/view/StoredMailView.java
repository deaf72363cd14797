package dev.troupe.inspector.view;

import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.TypeInspection;
import dev.troupe.durable.spi.TypeInspection.MessageKey;
import java.util.List;
import java.util.stream.Stream;

/**
 * One type's stored mail that waits. This class is loaded only if {@code troupe-durable} is there.
 *
 * @param fullest the entities with the most mail among the type's first {@code counted} messages
 */
record StoredMailView(String type, List<Backlog> fullest, long counted, Paged<Pending> mail, long restMillis) {
    private static final long REST_MILLIS = 3000;
    private static final int FULLEST = 7;

    record Backlog(String entity, String path, long messages) {}

    record Pending(String id, String entity, String target, Rows.Message message, String traceId) {}

    static StoredMailView of(ViewContext context, RequestParameters query) {
        String name = StoreSummary.chosen(query, context.store().mail());
        TypeInspection stored = StoredTypes.named(
                        StoredTypes.all(context.systemRuntime), HostedType::name, "type", name)
                .inspection();
        String entity = query.get("entity");
        var after = new MessageKey(query.cursorText("after"), query.number("after"));
        List<MessageKey> keys = stored.mail(entity, after, Paged.SIZE + 1);
        List<Pending> mail = keys.stream()
                .limit(Paged.SIZE)
                .flatMap(key -> Stream.ofNullable(stored.message(key))
                        .map(found -> new Pending(
                                Long.toString(key.id()),
                                key.entity(),
                                StoredTypes.path(name, key.entity()),
                                found.message() == null
                                        ? Rows.Message.UNDECODABLE
                                        : context.contents.message(found.message()),
                                found.traceId())))
                .toList();
        long total = stored.countMail(entity, Paged.MOST_COUNTED);
        return new StoredMailView(
                name,
                stored.fullest(Paged.MOST_COUNTED, FULLEST).stream()
                        .map(each -> new Backlog(each.getKey(), StoredTypes.path(name, each.getKey()), each.getValue()))
                        .toList(),
                Paged.MOST_COUNTED,
                new Paged<>(
                        mail,
                        total,
                        total == Paged.MOST_COUNTED,
                        Paged.next(keys, key -> key.id() + ":" + key.entity())),
                REST_MILLIS);
    }
}
