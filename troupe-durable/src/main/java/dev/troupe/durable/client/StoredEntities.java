package dev.troupe.durable.client;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntitySink;
import dev.troupe.durable.Follower;
import dev.troupe.durable.IndexEntry;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.StoredDeadLetter;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.follow.EventFollower;
import dev.troupe.durable.follow.JournalWatcher;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.intake.JoinedTransaction;
import dev.troupe.durable.recovery.JournalReader;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.IndexStates;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import dev.troupe.durable.type.EntityDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The application's view of one type. */
public final class StoredEntities<T> implements DurableEntities<T> {
    private static final long PAGE_BYTES = 4 << 20;

    private final NodeContext node;
    private final Router router;
    private final EntityDefinition type;
    private final JournalWatcher journals;
    private final Database database;
    private final DeadLetterRemover remover;

    /** Creates the view. It does no I/O. */
    public StoredEntities(
            NodeContext node,
            Router router,
            EntityDefinition type,
            JournalWatcher journals,
            Database database,
            DeadLetterRemover remover) {
        this.remover = remover;
        this.database = database;
        this.journals = journals;
        this.node = node;
        this.router = router;
        this.type = type;
    }

    @Override
    public EntityPid<T> get(String id) {
        return EntityPid.of(node, router, type, id);
    }

    @Override
    public void tellAll(Iterable<? extends Map.Entry<String, ? extends T>> messages) {
        ThreadContext context = ThreadContext.current();
        JoinedTransaction transaction =
                context.outputs() == null ? router.intake().current() : null;
        if (transaction != null) {
            messages.forEach(entry -> get(entry.getKey()).tell(entry.getValue()));
            return;
        }
        beforeStoring("tellAll", null);
        var bulk = new BulkTell(node, (_, _, _) -> {});
        for (var source = messages.iterator(); ; ) {
            OutgoingMessage next;
            try {
                if (!source.hasNext()) {
                    break;
                }
                Map.Entry<String, ? extends T> entry = source.next();
                Object message = Objects.requireNonNull(entry.getValue(), "The message is null");
                next = get(entry.getKey()).encode(new Envelope(message, context.traceIfAny()));
            } catch (RuntimeException e) {
                bulk.flush();
                throw new IllegalArgumentException(
                        "The first " + bulk.count() + " messages are stored, and the next cannot be: " + e.getMessage(),
                        e);
            }
            bulk.add(next);
        }
        bulk.flush();
    }

    @Override
    public EntitySink<T> sink(int maxUnhandled) {
        return new BatchingSink<>(node, this, type.name(), (int) positive(maxUnhandled));
    }

    /** Throws unless the calling thread may store messages now, and waits for those that transactions have committed. */
    void beforeStoring(String method, @Nullable Address entity) {
        checkWait(method);
        if (router.isClosed()
                || (node.mailContext().isClosing() && !ThreadContext.current().isInside(node.mailContext()))) {
            throw new StoreException("No message is stored, as the store is closed");
        } else if (!router.intake().awaitCommitted(entity, Target.FOREVER)) {
            throw Intake.undelivered();
        }
    }

    @Override
    public void delete(String id) {
        EntityPid.untyped(get(id)).call(ControlMessage.Erase::new);
    }

    @Override
    public List<String> ids(String after, int limit) {
        return List.copyOf(reads("ids").read(Journal.IDS, type.name(), IndexReader.afterId(after), positive(limit)));
    }

    @Override
    public List<String> find(String index, String key, String afterId, int limit) {
        return findRange(index, new IndexEntry(key, afterId), IndexReader.keyAfter(key), limit).stream()
                .map(IndexEntry::id)
                .toList();
    }

    @Override
    public List<IndexEntry> findRange(String index, IndexEntry after, String beforeKey, int limit) {
        return new IndexReader(reads("find"), type.name(), index).page(after, beforeKey, positive(limit));
    }

    @Override
    public long count(String index, String key) {
        return countRange(index, key, IndexReader.keyAfter(key));
    }

    @Override
    public long countRange(String index, String fromKey, String beforeKey) {
        return new IndexReader(reads("count"), type.name(), index).count(fromKey, beforeKey);
    }

    @Override
    public boolean awaitIndex(String index, Duration timeout) {
        return new IndexReader(reads("awaitIndex"), type.name(), index)
                .awaitComplete(node.mailContext(), Target.nanos(timeout, "timeout"));
    }

    @Override
    public boolean dropIndex(String index) {
        checkWait("dropIndex");
        return IndexStates.drop(database, type.name(), Objects.requireNonNull(index, "The index's name is null"));
    }

    @Override
    @SuppressWarnings("unchecked") // the class is checked
    public <E> List<Recorded<E>> history(String id, Class<E> events, long after, int limit) {
        JournalReader replay = journal("history", id, events, after);
        Journal.Head head = replay.reads().read(Journal.HEAD, type.name(), id).getFirst();
        replay.checkEnd(head);
        var history = new ArrayList<Recorded<E>>();
        long last = after + Math.min(head.lastSeq() - after, positive(limit));
        replay.read(head.entity(), after, last, event -> history.add((Recorded<E>) event));
        return List.copyOf(history);
    }

    @Override
    @SuppressWarnings("unchecked") // the events' class is checked
    public <E> Follower<Recorded<E>> follow(String id, Class<E> events, long after) {
        Follower<?> follower = new EventFollower(journals, journal("follow", id, events, after), after);
        return (Follower<Recorded<E>>) follower;
    }

    private JournalReader journal(String method, String id, Class<?> events, long after) {
        Codec<Object> codec = type.eventsAs(events).skippingNewFields(); // C5
        if (after < 0) {
            throw new IllegalArgumentException("Events count from 1, so none is after " + after);
        }
        var address = new Address(type.name(), Address.check(id, "id"));
        return new JournalReader(reads(method), codec, node.references(), address);
    }

    @Override
    public List<StoredDeadLetter<T>> deadLetters(long after, int limit) {
        var letters = new ArrayList<StoredDeadLetter<T>>();
        for (long left = positive(limit); left > 0; left = (long) limit - letters.size()) {
            long from = letters.isEmpty() ? after : letters.getLast().id();
            List<DeadLetterTable.Stored> page =
                    reads("deadLetters").read(DeadLetterTable.PAGE, type.name(), from, left, PAGE_BYTES);
            if (page.isEmpty()) {
                break;
            }
            page.forEach(row -> letters.add(describe(row)));
        }
        return List.copyOf(letters);
    }

    @SuppressWarnings("unchecked") // the codec is that of T
    private StoredDeadLetter<T> describe(DeadLetterTable.Stored row) {
        String trace = "";
        T message = null;
        try {
            StoredMessage letter = StoredMessage.of(row.data());
            trace = letter.trace().id();
            message = (T) type.codecs().messages().decode(letter.message(), node.references());
        } catch (IllegalArgumentException _) {
            // It is listed without its message.
        }
        return new StoredDeadLetter<>(
                row.id(),
                row.entity(),
                Optional.ofNullable(message),
                row.reason(),
                trace,
                Instant.ofEpochMilli(row.at()));
    }

    @Override
    public boolean redeliver(long deadLetterId) {
        return remove(deadLetterId, true);
    }

    @Override
    public boolean discard(long deadLetterId) {
        return remove(deadLetterId, false);
    }

    private boolean remove(long id, boolean redeliver) {
        checkWait("redeliver or discard");
        return remover.remove(type.name(), id, redeliver);
    }

    private Reads reads(String method) {
        checkWait(method);
        return node.reader().impatient();
    }

    void checkWait(String method) {
        if (ThreadContext.current().outputs() != null) {
            throw new IllegalStateException("A durable turn cannot call " + method + ". Call it inside ctx.pipe.");
        }
        router.intake().checkWait(null);
    }

    private static long positive(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be positive, but got " + limit);
        }
        return limit;
    }
}
