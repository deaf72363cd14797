package dev.troupe.durable.client;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.Feed;
import dev.troupe.core.spi.flow.SinkSubscriber;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.EntitySink;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.time.Duration;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every {@link EntitySink}: a {@link BulkTell} that waits for its {@link UnhandledMail}. */
final class BatchingSink<T> implements EntitySink<T> {
    private static final Logger log = LoggerFactory.getLogger(EntitySink.class);
    private static final long MOST_BYTES = 32 << 20;
    private static final Backoff BETWEEN_LOOKS = Backoff.exponential(Duration.ofMillis(1), Duration.ofMillis(250));
    private static final int LOOKS_BEFORE_WARNING = 120; // about half a minute

    private final NodeContext node;
    private final StoredEntities<T> entities;
    private final String type;
    private final int maxUnhandled;
    private final UnhandledMail unhandled = new UnhandledMail();
    private final BulkTell bulk;
    private volatile boolean closed;

    BatchingSink(NodeContext node, StoredEntities<T> entities, String type, int maxUnhandled) {
        this.node = node;
        this.entities = entities;
        this.type = type;
        this.maxUnhandled = maxUnhandled;
        bulk = new BulkTell(node, unhandled::stored);
    }

    @Override
    public void send(String id, String messageId, T message) {
        if (closed) {
            throw new IllegalStateException("The sink is closed");
        }
        EntityPid<T> to = entities.get(id).withId(messageId);
        entities.beforeStoring("send on a sink", to.address);
        OutgoingMessage encoded = to.encode(new Envelope(
                requireNonNull(message, "The message is null"),
                ThreadContext.current().traceIfAny()));
        awaitHandlers();
        unhandled.sent(encoded);
        bulk.add(encoded);
    }

    private void awaitHandlers() {
        for (int fruitless = 0; unhandled.reaches(maxUnhandled, MOST_BYTES); ) {
            if (unhandled.look(node.reader())) {
                fruitless = 0;
                continue;
            }
            bulk.flush(); // this reports a batch that has failed, whose messages nobody will handle
            if (++fruitless == LOOKS_BEFORE_WARNING) {
                log.warn("A sink waits, because no {} entity has handled any of its messages for a while", type);
            }
            long pauseNanos = BETWEEN_LOOKS.delay(fruitless, 0.5).toNanos();
            if (node.mailContext().await("the " + type + " entities to catch up", pauseNanos, () -> false)
                    == Wait.Outcome.INTERRUPTED) {
                throw new StoreException("Interrupted while waiting for the " + type + " entities to catch up");
            }
        }
    }

    @Override
    public void flush() {
        entities.checkWait("flush on a sink");
        bulk.flush();
    }

    @Override
    public <S> Feed<S> subscriber(
            Function<? super S, String> id,
            Function<? super S, String> messageId,
            Function<? super S, ? extends T> message) {
        return new SinkSubscriber<>(node.mailContext(), new SinkSubscriber.Sink<>() {
            @Override
            public void accept(S item) {
                send(id.apply(item), messageId.apply(item), message.apply(item));
            }

            @Override
            public void flush() {
                bulk.flush();
            }

            @Override
            public String toString() {
                return "the sink of " + type;
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        flush();
    }
}
