package dev.troupe.durable.runtime;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.reference.DeadTarget;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.spi.UnregisteredTypeException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The placement of a node that has the store to itself, and so owns every shard. */
final class SingleNodePlacement implements Placement {
    private static final Logger log = LoggerFactory.getLogger(SingleNodePlacement.class);
    private static final long START_UP_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final MailContext mailContext;
    private final BooleanSupplier closing;
    private final Map<String, HostedType> hosts = new ConcurrentHashMap<>();
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    SingleNodePlacement(DurableExtension node) {
        mailContext = node.mailContext();
        closing = node::isClosing;
    }

    @Override
    public void registered(HostedType host) {
        host.acquire(_ -> true);
        hosts.put(host.name(), host);
    }

    @Override
    public Target<Object> route(Address entity, Supplier<Codec<Object>> messages) {
        HostedType host = hosts.get(entity.type());
        return host != null ? host.local(entity.id()) : new Unregistered(entity);
    }

    @Override
    public void closed() {
        missed.forEach(this::warnIfUnregistered);
    }

    private void remindAfter(long delayNanos, String type) {
        mailContext.scheduler().timeouts().remind(delayNanos, () -> {
            if (!closing.getAsBoolean() && warnIfUnregistered(type)) {
                remindAfter(REMINDER_NANOS, type);
            }
        });
    }

    private boolean warnIfUnregistered(String type) {
        boolean unregistered = !hosts.containsKey(type);
        if (unregistered) {
            log.warn("{}, so its mail waits in the store", problem(type));
        }
        return unregistered;
    }

    private static String problem(String type) {
        return "The entity type " + type + " is not registered with Durable.entities";
    }

    /** An entity of a type that is not registered yet. Resumed work may ask it while the application is still starting. */
    private final class Unregistered extends DeadTarget {
        private final Address entity;

        Unregistered(Address entity) {
            super(mailContext, entity.path());
            this.entity = entity;
        }

        @Override
        public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
            String type = entity.type();
            if (maxWaitNanos > 0 && context.actor() == null && context.isInside(mailContext)) {
                var _ = mailContext.await(
                        "the registration of " + type,
                        maxWaitNanos,
                        () -> hosts.containsKey(type) || closing.getAsBoolean());
            }
            HostedType host = hosts.get(type);
            if (host != null) {
                return host.local(entity.id()).deliver(envelope, maxWaitNanos, context);
            } else if (!(envelope.message() instanceof WakeUp)) {
                envelope.discard(this, DeadLetter.Reason.STOPPED, new UnregisteredTypeException(problem(type)));
            } else if (missed.add(type)) {
                remindAfter(START_UP_NANOS, type);
            }
            return false;
        }
    }
}
