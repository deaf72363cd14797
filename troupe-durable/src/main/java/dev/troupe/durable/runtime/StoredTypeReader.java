package dev.troupe.durable.runtime;

import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.TypeInspection;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.Recovery;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every {@link TypeInspection}. */
record StoredTypeReader(NodeContext node, EntityDefinition type) implements TypeInspection {
    private static final Row.Mapper<MessageKey> KEY = row -> new MessageKey(row.text(), row.number());
    private static final String MAIL_OF_TYPE = "troupe_mail WHERE type = :type";
    private static final String MAIL_OF_ENTITY = MAIL_OF_TYPE + " AND entity = :entity";
    private static final String LETTERS_OF_TYPE = "troupe_dead_letter WHERE type = :type";
    // The expression keeps the planner to the index on the entity.
    private static final String LETTERS_OF_ENTITY = "troupe_dead_letter WHERE entity = :entity AND type || '' = :type";

    private static final Query<Long> COUNT_MAIL = count(MAIL_OF_TYPE);
    private static final Query<Long> COUNT_ENTITYS_MAIL = count(MAIL_OF_ENTITY);
    private static final Query<Long> COUNT_LETTERS = count(LETTERS_OF_TYPE);
    private static final Query<Long> COUNT_ENTITYS_LETTERS = count(LETTERS_OF_ENTITY);
    private static final Query<MessageKey> MAIL =
            page(MAIL_OF_TYPE + " AND (entity, id) > (:entity, :after) ORDER BY entity, id");
    private static final Query<MessageKey> ENTITYS_MAIL = page(MAIL_OF_ENTITY + " AND id > :after ORDER BY id");
    private static final Query<MessageKey> LETTERS = page(LETTERS_OF_TYPE + " AND id > :after ORDER BY id");
    private static final Query<MessageKey> ENTITYS_LETTERS = page(LETTERS_OF_ENTITY + " AND id > :after ORDER BY id");
    private static final Query<byte[]> MESSAGE = new Query<>(
            "type text, entity text, mail bigint",
            "SELECT data FROM " + MAIL_OF_ENTITY + " AND id = :mail",
            Row::bytes);
    private static final Query<Map.Entry<String, Long>> FULLEST =
            new Query<>("type text, among bigint, count bigint", """
            SELECT entity, count(*) FROM (SELECT entity FROM troupe_mail WHERE type = :type ORDER BY entity LIMIT :among) m
            GROUP BY entity ORDER BY 2 DESC, 1 LIMIT :count""", row -> Map.entry(row.text(), row.number()));

    private static Query<Long> count(String rows) {
        return new Query<>(
                "type text, entity text, most bigint",
                "SELECT count(*) FROM (SELECT 1 FROM " + rows + " LIMIT :most) counted",
                Row::number);
    }

    private static Query<MessageKey> page(String rows) {
        return new Query<>(
                "type text, entity text, after bigint, count bigint",
                "SELECT entity, id FROM " + rows + " LIMIT :count",
                KEY);
    }

    private Reads reads() {
        return node.reader().impatient();
    }

    @Override
    public long countMail(String entity, long atMost) {
        return reads().read(entity.isEmpty() ? COUNT_MAIL : COUNT_ENTITYS_MAIL, type.name(), entity, atMost)
                .getFirst();
    }

    @Override
    public List<MessageKey> mail(String entity, MessageKey after, int limit) {
        return entity.isEmpty()
                ? reads().read(MAIL, type.name(), after.entity(), after.id(), (long) limit)
                : reads().read(ENTITYS_MAIL, type.name(), entity, after.id(), (long) limit);
    }

    @Override
    public @Nullable PendingMessage message(MessageKey key) {
        List<byte[]> found = reads().read(MESSAGE, type.name(), key.entity(), key.id());
        if (found.isEmpty()) {
            return null;
        }
        String trace = "";
        try {
            StoredMessage stored = StoredMessage.of(found.getFirst());
            trace = stored.trace().id();
            return new PendingMessage(type.codecs().messages().decode(stored.message(), node.references()), trace);
        } catch (IllegalArgumentException _) {
            return new PendingMessage(null, trace);
        }
    }

    @Override
    public List<Map.Entry<String, Long>> fullest(long amongMessages, int limit) {
        return reads().read(FULLEST, type.name(), amongMessages, (long) limit);
    }

    @Override
    public long countDeadLetters(String entity, long atMost) {
        return reads().read(entity.isEmpty() ? COUNT_LETTERS : COUNT_ENTITYS_LETTERS, type.name(), entity, atMost)
                .getFirst();
    }

    @Override
    public List<MessageKey> deadLetters(String entity, long after, int limit) {
        return reads().read(entity.isEmpty() ? LETTERS : ENTITYS_LETTERS, type.name(), entity, after, (long) limit);
    }

    @Override
    public @Nullable StoredEntity find(String entity) {
        Recovery.Start start = start(entity);
        return start.isEmpty()
                ? null
                : new StoredEntity(start.head().lastSeq(), start.lastMail() != 0, start.firstTimer());
    }

    @Override
    public @Nullable Object state(String entity, long atMostBytes) {
        Recovery.Start start = start(entity);
        return start.journalBytes() + start.snapshotBytes() > atMostBytes
                ? null
                : new LoadedState(node, type, new Address(type.name(), entity), start).state();
    }

    private Recovery.Start start(String entity) {
        return reads().read(Recovery.START, type.name(), entity, type.codecs().snapshotVersion())
                .getFirst();
    }
}
