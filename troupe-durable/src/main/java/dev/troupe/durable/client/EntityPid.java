package dev.troupe.durable.client;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.intake.JoinedTransaction;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.DurableTarget;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import dev.troupe.durable.type.EntityDefinition;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link DurablePid}. It routes asks and stores everything else.
 *
 * @param <T> the messages
 */
public final class EntityPid<T> extends Target<T> implements DurablePid<T>, DurableTarget {
    final NodeContext node;
    final Router router;
    final Address address;
    private final @Nullable String messageId;
    private final Supplier<Codec<Object>> declared;

    /**
     * Creates an address.
     *
     * @param declared gives the codec of the messages if this node does not run the type
     */
    public EntityPid(
            NodeContext node,
            Router router,
            Address address,
            @Nullable String messageId,
            Supplier<Codec<Object>> declared) {
        this.node = node;
        this.router = router;
        this.address = address;
        this.messageId = messageId;
        this.declared = declared;
    }

    /** Returns the address of an entity, or throws {@link IllegalArgumentException} if the id is malformed. */
    public static <T> EntityPid<T> of(NodeContext node, Router router, EntityDefinition type, String id) {
        return new EntityPid<>(
                node,
                router,
                new Address(type.name(), Address.check(id, "id")),
                null,
                () -> type.codecs().messages());
    }

    /** Returns a pid as what it is. */
    @SuppressWarnings("unchecked") // the runtime checks each message as it encodes it
    public static EntityPid<Object> untyped(DurablePid<?> pid) {
        return (EntityPid<Object>) Target.of(pid);
    }

    Codec<Object> codec() {
        Codec<Object> hosted = router.hostedMessages(address.type());
        return hosted != null ? hosted : declared.get();
    }

    EntityPid<T> withoutId() {
        return new EntityPid<>(node, router, address, null, declared);
    }

    @Override
    public boolean isStoredBy(NodeContext other) {
        return node.committer().equals(other.committer());
    }

    @Override
    public OutgoingMessage encode(Envelope envelope) {
        Object message = envelope.message();
        Codec<Object> codec = codec();
        var stored =
                new StoredMessage(envelope.trace(mailContext()), messageId, codec.encode(message, node.references()));
        var key = messageId == null ? null : MessageIds.Key.of(address, codec, message, messageId);
        return new OutgoingMessage(address, message, stored, key, Mail.send(address, key, stored.data()));
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        boolean mayBlock = maxWaitNanos >= 0; // otherwise the runtime itself is sending, as for a topic
        JoinedTransaction transaction =
                mayBlock && !(envelope instanceof Ask<?>) ? router.intake().current() : null;
        if (transaction != null) {
            return JoinedTell.write(this, envelope, transaction, context);
        } else if (router.isClosed()) {
            envelope.discard(this, DeadLetter.Reason.STOPPED, null);
            return false;
        } else if (mayBlock && !followsEarlierSends(envelope, maxWaitNanos)) {
            envelope.discard(this, DeadLetter.Reason.UNREACHABLE, Intake.undelivered());
            return false;
        }
        if (!(envelope instanceof Ask<?>)) {
            return StoredTell.store(this, envelope, maxWaitNanos, context);
        } else if (messageId != null) {
            envelope.setMessage(new Placement.Identified(envelope.message(), messageId));
        }
        return route().deliver(envelope, maxWaitNanos, context);
    }

    private boolean followsEarlierSends(Envelope envelope, long maxWaitNanos) {
        boolean isAsk = envelope instanceof Ask<?>;
        router.intake().checkWait(isAsk ? address : null);
        long patience = isAsk ? maxWaitNanos : StoredTell.patience(maxWaitNanos);
        return UnstoredBulk.of(node).awaitOwn(address, null, patience)
                && router.intake().awaitCommitted(address, patience);
    }

    private Target<Object> route() {
        return router.placement().route(address, this::codec);
    }

    /** Returns the id that its messages carry, if it came from {@link #withId}. */
    public @Nullable String messageId() {
        return messageId;
    }

    @Override
    public Object typeKey() {
        return address.type();
    }

    @Override
    public long noWait() {
        return WITHOUT_WAITING;
    }

    @Override
    public EntityPid<T> withId(String id) {
        return new EntityPid<>(node, router, address, Address.check(id, "message id"), declared);
    }

    @Override
    public String type() {
        return address.type();
    }

    @Override
    public String id() {
        return address.id();
    }

    @Override
    public String path() {
        return address.path();
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        route().stop(afterMail, watcher);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        return route().watch(watcher);
    }

    @Override
    public int backlog() {
        return route().backlog();
    }

    @Override
    public boolean isClosed() {
        return router.isClosed();
    }

    @Override
    public MailContext mailContext() {
        return node.mailContext();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EntityPid<?> pid && address.equals(pid.address);
    }

    @Override
    public int hashCode() {
        return address.hashCode();
    }
}
