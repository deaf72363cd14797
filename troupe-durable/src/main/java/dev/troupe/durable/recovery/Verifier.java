package dev.troupe.durable.recovery;

import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.reference.InertReferences;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.MessageTable;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.Recovery;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.store.StoredReply;
import dev.troupe.durable.store.TypeTable;
import dev.troupe.durable.type.EntityDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decodes everything that some types have stored, with no lease and no actor. */
public final class Verifier {
    private static final int MOST_PROBLEMS = 1000;
    private static final long PAGE_IDS = 1000;
    private static final long PAGE_BYTES = 4 << 20;

    private final Database database;
    private final Reads reads;
    private final References references = new InertReferences();
    private final List<String> problems = new ArrayList<>();
    private final Set<Long> damaged = new HashSet<>(); // entities that have been reported

    private Verifier(Database database) {
        this.database = database;
        reads = Reads.direct(database);
    }

    /** See {@link dev.troupe.durable.Durable#verify}. */
    public static List<String> verify(Store store, List<EntityType<?>> types) {
        try (Database database = StoreLocation.of(store).opener().apply(null)) {
            Migrations.check(database);
            var verifier = new Verifier(database);
            for (EntityType<?> type : types) {
                TypeTable.conflict(
                                database, type.name(), EntityDefinition.of(type).storesState())
                        .ifPresent(verifier::report);
                verifier.events(EntityDefinition.of(type));
                verifier.feed(EntityDefinition.of(type));
                for (MessageTable table : MessageTable.values()) {
                    verifier.letters(EntityDefinition.of(type), table);
                }
            }
            verifier.messageIds(types.stream().map(EntityDefinition::of).toList());
            return List.copyOf(verifier.problems);
        }
    }

    private void events(EntityDefinition type) {
        Codec<Object> codec = type.codecs().events();
        VerifyExtension audit = type.extension().verifier();
        forEachId(reads, type, id -> {
            var replay = new JournalReader(reads, codec, references, new Address(type.name(), id));
            Recovery.Start start = reads.read(
                            Recovery.START, type.name(), id, type.codecs().snapshotVersion())
                    .getFirst();
            Journal.Head head = start.head();
            try {
                replay.checkEnd(head);
                var events = new ArrayList<Object>();
                SnapshotCheck snapshot = SnapshotCheck.begin(type, start, reads, references);
                replay.read(head.entity(), 0, head.lastSeq(), next -> {
                    if (audit != null) {
                        events.add(next.event());
                    }
                    if (snapshot != null) {
                        snapshot.replay(next);
                    }
                });
                if (snapshot != null) {
                    snapshot.problem()
                            .ifPresent(problem -> report(replay.address().path() + ": " + problem));
                }
                if (audit != null && !events.isEmpty()) {
                    audit.events(id, events, problem -> report(replay.address().path() + ": " + problem));
                }
            } catch (CorruptRecordException damage) {
                boolean deleted =
                        reads.read(Journal.HEAD, type.name(), id).getFirst().entity() != head.entity();
                if (!deleted && damaged.add(head.entity())) {
                    report(String.valueOf(damage.getMessage()));
                }
            }
        });
    }

    static void forEachId(Reads reads, EntityDefinition type, Consumer<String> action) {
        List<String> ids = reads.read(Journal.IDS, type.name(), "", PAGE_IDS);
        for (; !ids.isEmpty(); ids = reads.read(Journal.IDS, type.name(), ids.getLast(), PAGE_IDS)) {
            ids.forEach(action);
        }
    }

    /** The feed lists every journal row, so it shows a loss that leaves no gap. */
    private void feed(EntityDefinition type) {
        List<Journal.Listed> page = reads.read(Journal.LISTED, type.name(), 0L, 0L);
        for (;
                !page.isEmpty();
                page = reads.read(
                        Journal.LISTED,
                        type.name(),
                        page.getLast().position(),
                        page.getLast().id())) {
            Map<Long, Long> listed = new TreeMap<>();
            page.forEach(row -> row.forEach((entity, lastSeq) -> listed.merge(entity, lastSeq, Math::max)));
            List<Object[]> keys = listed.keySet().stream()
                    .map(entity -> new Object[] {entity})
                    .toList();
            database.read(Journal.END, keys).stream().map(List::getFirst).forEach(end -> {
                long lastListed = listed.getOrDefault(end.entity(), 0L);
                if (end.id() == null && end.lastSeq() > 0 && damaged.add(end.entity())) {
                    report("Entity " + end.entity() + " of " + type.name()
                            + " has events, but is missing from troupe_entity");
                } else if (end.id() != null && end.lastSeq() < lastListed && damaged.add(end.entity())) {
                    var replay = new JournalReader(
                            reads, type.codecs().events(), references, new Address(type.name(), end.id()));
                    report(String.valueOf(
                            replay.missing(end.lastSeq() + 1, lastListed).getMessage()));
                }
            });
        }
    }

    /** A row holds only a hash of its entity, so problems are reported once for each type of message. */
    private void messageIds(List<EntityDefinition> types) {
        Set<String> reported = new HashSet<>();
        long now = System.currentTimeMillis();
        List<MessageIds.Listed> page = reads.read(MessageIds.PAGE, new byte[0], now, PAGE_BYTES);
        for (;
                !page.isEmpty();
                page = reads.read(MessageIds.PAGE, page.getLast().token(), now, PAGE_BYTES)) {
            for (MessageIds.Listed row : page) {
                for (EntityDefinition type : types) {
                    String problem = type.name().equals(row.type())
                            ? problemOf(row, type.codecs().messages())
                            : null;
                    if (problem != null && reported.add(row.type() + "/" + row.message())) {
                        report("A message id of " + row.message() + " at " + row.type() + " (troupe_message_id) "
                                + problem);
                    }
                }
            }
        }
    }

    private @Nullable String problemOf(MessageIds.Listed row, Codec<Object> messages) {
        if (!messages.knows(row.message())) {
            return "would be forgotten, as no message is stored under that name now;"
                    + " if it was renamed give it @StoredName, and if it was removed add an @Upcaster";
        }
        String problem = null;
        byte[] data = row.reply();
        if (data != null) {
            for (Codec<Object> answers : messages.answers(row.message())) {
                try {
                    StoredReply reply = StoredReply.of(data);
                    if (!reply.refused()) {
                        var _ = answers.decode(reply.content(), references);
                    }
                    return null;
                } catch (IllegalArgumentException e) {
                    problem = "has a reply that cannot be read: " + e.getMessage();
                }
            }
        }
        return problem;
    }

    private void letters(EntityDefinition type, MessageTable table) {
        List<MessageTable.Stored> page = reads.read(table.page(), type.name(), "", 0L, PAGE_BYTES);
        for (;
                !page.isEmpty();
                page = reads.read(
                        table.page(),
                        type.name(),
                        page.getLast().entity(),
                        page.getLast().id(),
                        PAGE_BYTES)) {
            for (MessageTable.Stored row : page) {
                try {
                    Object message = type.codecs()
                            .messages()
                            .decode(StoredMessage.of(row.data()).message(), references);
                    VerifyExtension audit = type.extension().verifier();
                    if (audit != null && message != null) {
                        audit.message(
                                message,
                                problem -> report("Row " + row.id() + " of " + table.table() + " for "
                                        + new Address(type.name(), row.entity()).path() + ": " + problem));
                    }
                } catch (IllegalArgumentException e) {
                    report("Row " + row.id() + " of " + table.table() + " for "
                            + new Address(type.name(), row.entity()).path() + " cannot be read: " + e.getMessage());
                }
            }
        }
    }

    private void report(String problem) {
        if (problems.size() < MOST_PROBLEMS) {
            problems.add(problem);
        }
    }
}
