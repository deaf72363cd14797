package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.StoredDeadLetter;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.StoredMessage;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The application's view of one type. */
final class StoredEntities<T> implements DurableEntities<T> {
    private static final int BULK_BYTES = 512 << 10;
    private static final int BULKS_IN_FLIGHT = 4;
    private static final long PAGE_BYTES = 4 << 20;

    private final DurableRuntime node;
    private final EntityDefinition type;

    StoredEntities(DurableRuntime node, EntityDefinition type) {
        this.node = node;
        this.type = type;
    }

    @Override
    public DurablePid<T> get(String id) {
        return node.pid(type, id);
    }

    @Override
    public void tellAll(Iterable<? extends Map.Entry<String, ? extends T>> messages) {
        var _ = reads("tellAll");
        ThreadContext context = ThreadContext.current();
        if (node.isClosed() || (node.mailContext().isClosing() && !context.isInside(node.mailContext()))) {
            throw new StoreException("No message is stored, as the store is closed");
        }
        int generation = node.committer().generation(); // so that nothing is stored after a part that was not
        Queue<Write> open = new ArrayDeque<>();
        var part = new Write(generation, 0);
        long count = 0;
        RuntimeException refusal = null;
        for (var source = messages.iterator(); ; ) {
            try {
                if (!source.hasNext()) {
                    break;
                }
                Map.Entry<String, ? extends T> entry = source.next();
                Object message = Objects.requireNonNull(entry.getValue(), "The message is null");
                part.send(OutgoingMessage.of(
                        node.pid(type, entry.getKey()), new Envelope(message, context.traceIfAny())));
            } catch (RuntimeException e) {
                refusal = e;
                break;
            }
            count++;
            if (part.size() >= BULK_BYTES) {
                open.add(part.submit());
                part = new Write(generation, count);
                if (open.size() > BULKS_IN_FLIGHT) {
                    open.remove().awaitPart();
                }
            }
        }
        open.add(part.submit());
        open.forEach(Write::awaitPart);
        if (refusal != null) {
            throw new IllegalArgumentException(
                    "The first " + count + " messages are stored, and the next cannot be: " + refusal.getMessage(),
                    refusal);
        }
    }

    @Override
    public void delete(String id) {
        node.<Object>pid(type, id).call(Placement.Erase::new);
    }

    @Override
    public List<String> ids(String after, int limit) {
        Objects.requireNonNull(after, "The id to list after is null; use the empty string");
        return List.copyOf(reads("ids").read(Journal.IDS, type.name(), after, positive(limit)));
    }

    @Override
    @SuppressWarnings("unchecked") // the class is checked
    public <E> List<Recorded<E>> history(String id, Class<E> events, long after, int limit) {
        type.checkEvents(events);
        if (after < 0) {
            throw new IllegalArgumentException("Events count from 1, so none is after " + after);
        }
        var address = new Address(type.name(), Address.check(id, "id"));
        Reads reads = reads("history");
        Journal.Head head = reads.read(Journal.HEAD, type.name(), id, 0L).getFirst();
        var replay = new JournalReader(reads, type.codecs().events(), node.references(), address);
        replay.checkEnd(head);
        var history = new ArrayList<Recorded<E>>();
        long last = after + Math.min(head.lastSeq() - after, positive(limit));
        replay.read(head.entity(), after, last, event -> history.add((Recorded<E>) event));
        return List.copyOf(history);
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
        List<DeadLetterTable.Stored> found =
                reads("redeliver or discard").read(DeadLetterTable.PAGE, type.name(), id - 1, 1L, 1L);
        if (found.isEmpty() || found.getFirst().id() != id) {
            return false;
        }
        var write = new Write(CommitUnit.ANY_GENERATION, 0);
        write.add(DeadLetterTable.remove(type.name(), id));
        if (redeliver) {
            byte[] data = found.getFirst().data();
            var to = new Address(type.name(), found.getFirst().entity());
            write.send(new OutgoingMessage(to, null, StoredMessage.of(data), null, Mail.send(to, null, data)));
        }
        String problem =
                write.submit().problem(Target.nanos(node.mailContext().limits().ask(), "timeout"));
        if (problem != null) {
            throw new StoreException("Dead letter " + id + " may still be there: " + problem, write.failure);
        }
        return true;
    }

    private Reads reads(String method) {
        if (ThreadContext.current().outputs() != null) {
            throw new IllegalStateException("A durable turn cannot call " + method + ". Call it inside ctx.pipe.");
        }
        return node.reader().impatient();
    }

    private static long positive(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be positive, but got " + limit);
        }
        return limit;
    }

    private final class Write extends Effects {
        private final long before; // messages in earlier parts
        private @Nullable StoreException failure;
        private boolean mayBeStored;

        Write(int generation, long before) {
            super(StoredEntities.this.node, null, generation);
            this.before = before;
        }

        Write submit() {
            node.committer().submit(this);
            return this;
        }

        @Nullable
        String problem(long timeoutNanos) {
            Wait.Outcome outcome = await(node.mailContext(), timeoutNanos);
            if (outcome != Wait.Outcome.OVER) {
                return outcome == Wait.Outcome.TIMEOUT
                        ? "The store did not answer in time"
                        : "The caller was interrupted";
            }
            return failure == null ? null : failure.getMessage();
        }

        void awaitPart() {
            String problem = problem(Target.FOREVER);
            if (problem != null) {
                String rest = failure == null || mayBeStored ? "some that follow may be" : "the rest are not";
                throw new StoreException(
                        "The first " + before + " messages are stored, and " + rest + ": " + problem, failure);
            }
        }

        @Override
        protected void failed(StoreException cause, boolean maybe) {
            failure = cause;
            mayBeStored = maybe;
        }
    }
}
