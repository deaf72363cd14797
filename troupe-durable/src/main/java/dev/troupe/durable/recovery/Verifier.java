package dev.troupe.durable.recovery;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.reference.EndedReply;
import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.MessageTable;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.store.StoredReply;
import dev.troupe.durable.type.EntityDefinition;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Decodes everything that some types have stored, with no lease and no actor. */
public final class Verifier implements References {
    private static final int MOST_PROBLEMS = 1000;
    private static final long PAGE_IDS = 1000;
    private static final long PAGE_BYTES = 4 << 20;

    private final Database database;
    private final Reads reads;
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
        List<String> ids = reads.read(Journal.IDS, type.name(), "", PAGE_IDS);
        for (; !ids.isEmpty(); ids = reads.read(Journal.IDS, type.name(), ids.getLast(), PAGE_IDS)) {
            for (String id : ids) {
                var replay = new JournalReader(reads, codec, this, new Address(type.name(), id));
                Journal.Head head = reads.read(Journal.HEAD, type.name(), id).getFirst();
                try {
                    replay.checkEnd(head);
                    var events = new ArrayList<Object>();
                    replay.read(
                            head.entity(),
                            0,
                            head.lastSeq(),
                            audit == null ? _ -> {} : next -> events.add(next.event()));
                    if (audit != null && !events.isEmpty()) {
                        audit.events(
                                id, events, problem -> report(replay.address().path() + ": " + problem));
                    }
                } catch (CorruptRecordException damage) {
                    boolean deleted =
                            reads.read(Journal.HEAD, type.name(), id).getFirst().entity() != head.entity();
                    if (!deleted && damaged.add(head.entity())) {
                        report(String.valueOf(damage.getMessage()));
                    }
                }
            }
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
                    var replay =
                            new JournalReader(reads, type.codecs().events(), this, new Address(type.name(), end.id()));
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
                        var _ = answers.decode(reply.content(), this);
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
                            .decode(StoredMessage.of(row.data()).message(), this);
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

    /** Returns a stand-in that can be compared and put into a set, and nothing else. */
    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        Object identity = Arrays.toString(bytes);
        return (Pid<?>) Proxy.newProxyInstance(
                DurablePid.class.getClassLoader(),
                new Class<?>[] {DurablePid.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "hashCode" -> identity.hashCode();
                    case "equals" -> identity.equals(String.valueOf(arguments[0]));
                    default -> identity;
                });
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return new EndedReply();
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return NONE.writePid(pid, declared);
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return NONE.writeReply(reply, answers);
    }
}
