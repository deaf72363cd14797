package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.store.Address;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link DurablePid}. It routes asks and stores everything else.
 *
 * @param <T> the messages
 */
public final class EntityPid<T> extends Target<T> implements DurablePid<T> {
    final DurableRuntime node;
    final Address address;
    final @Nullable String messageId;

    private final Supplier<Codec<Object>> declared; // for a type that this node does not run

    EntityPid(DurableRuntime node, Address address, @Nullable String messageId, Supplier<Codec<Object>> declared) {
        this.node = node;
        this.address = address;
        this.messageId = messageId;
        this.declared = declared;
    }

    Codec<Object> codec() {
        EntityHost host = node.host(address.type());
        return host == null ? declared.get() : host.definition().codecs().messages();
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        if (node.isClosed()) {
            envelope.discard(this, DeadLetter.Reason.STOPPED, null);
            return false;
        }
        EntityPid<?> to = node.undoIds().addressOf(this);
        if (!(envelope instanceof Ask<?>)) {
            return StoredTell.store(to, envelope, maxWaitNanos, context);
        } else if (to.messageId != null) {
            envelope.setMessage(new Placement.Identified(envelope.message(), to.messageId));
        }
        return route().deliver(envelope, maxWaitNanos, context);
    }

    private Target<Object> route() {
        return node.placement().route(address, this::codec);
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
    public Pid<T> withId(String id) {
        return new EntityPid<>(node, address, Address.check(id, "message id"), declared);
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
        return node.isClosed();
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
