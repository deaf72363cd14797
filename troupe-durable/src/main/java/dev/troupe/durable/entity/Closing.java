package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.Durable;
import dev.troupe.durable.commit.Completion;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes a node once, on request or with its system. Any thread may call it. */
final class Closing {
    private static final Logger log = LoggerFactory.getLogger(Durable.class);
    private static final long GRACE_NANOS = 2_000_000_000;

    private final DurableRuntime node;
    private final AtomicBoolean begun = new AtomicBoolean();
    private final AtomicBoolean disconnected = new AtomicBoolean();
    private volatile boolean done;

    Closing(DurableRuntime node) {
        this.node = node;
    }

    boolean hasBegun() {
        return begun.get();
    }

    /** See {@link Durable#close}. */
    void close() {
        node.placement().closing();
        boolean inActor = ThreadContext.current().isInside(node.mailContext());
        if (!begun.compareAndSet(false, true)) {
            if (!inActor) {
                await(Target.FOREVER, () -> done);
            }
        } else if (inActor) {
            node.mailContext().scheduler().forkPlatform("closer", this::drainAndDisconnect);
        } else {
            drainAndDisconnect();
        }
    }

    private void drainAndDisconnect() {
        boolean interrupted = Thread.interrupted();
        List<EntityHost> all = node.lastHosts();
        var stopped = CompletableFuture.allOf(
                all.stream().map(host -> host.stop(_ -> true, true)).toArray(CompletableFuture<?>[]::new));
        Duration limit = node.mailContext().limits().close();
        if (!await(Target.nanos(limit, "limit"), () -> stopped.isDone() && node.isDrained())) {
            log.warn("Closing the store: its actors did not finish within {}. Their stored mail stays.", limit);
        }
        for (EntityHost host : all) {
            var _ = host.abandon(_ -> true);
            node.systemRuntime().removeEntities(host.definition().name());
        }
        disconnect();
        node.systemRuntime().detach(node);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends the node's threads and gives up the store, without waiting for its entities. */
    void disconnect() {
        begun.set(true);
        if (disconnected.compareAndSet(false, true)) {
            node.projections().values().forEach(Runnable::run);
            await(GRACE_NANOS, node.committer()::isIdle);
            node.sweeper().close(GRACE_NANOS);
            node.committer().close(GRACE_NANOS);
            Placement chosen = node.placementIfAny();
            if (chosen != null) {
                chosen.closed();
            }
            node.reader().close();
            node.database().close();
            node.logLimit().endPeriod();
            done = true;
        }
    }

    private boolean await(long timeoutNanos, BooleanSupplier condition) {
        Completion.poll(node.mailContext(), "the store to close", timeoutNanos, condition);
        return condition.getAsBoolean();
    }
}
