package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.store.Address;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The placement of a node that has the store to itself, and so owns every shard. */
final class SingleNodePlacement implements Placement {
    private static final Logger log = LoggerFactory.getLogger(SingleNodePlacement.class);
    private static final long START_UP_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final DurableRuntime node;
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    SingleNodePlacement(DurableRuntime node) {
        this.node = node;
    }

    @Override
    public void registered(EntityHost host) {
        host.acquire(_ -> true);
    }

    @Override
    public Target<Object> route(Address entity, Supplier<Codec<Object>> messages) {
        EntityHost host = node.host(entity.type());
        return host != null
                ? host.local(entity.id())
                : new DeadTarget(node.mailContext(), entity.path()) {
                    @Override
                    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
                        if (!(envelope.message() instanceof WakeUp)) {
                            var cause = new IllegalStateException(problem(entity.type()));
                            envelope.discard(this, DeadLetter.Reason.STOPPED, cause);
                        } else if (!node.mailContext().scheduler().clock().isSimulated() && missed.add(entity.type())) {
                            remindAfter(START_UP_NANOS, entity.type());
                        }
                        return false;
                    }
                };
    }

    @Override
    public void closed() {
        missed.forEach(this::warnIfUnregistered);
    }

    private void remindAfter(long delayNanos, String type) {
        node.mailContext().scheduler().timeouts().schedule(delayNanos, () -> {
            if (!node.isClosing() && warnIfUnregistered(type)) {
                remindAfter(REMINDER_NANOS, type);
            }
        });
    }

    private boolean warnIfUnregistered(String type) {
        boolean unregistered = node.host(type) == null;
        if (unregistered) {
            log.warn("{}, so its mail waits in the store", problem(type));
        }
        return unregistered;
    }

    private static String problem(String type) {
        return "The entity type " + type + " is not registered with Durable.entities";
    }
}
