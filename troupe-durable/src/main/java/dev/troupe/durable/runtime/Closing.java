package dev.troupe.durable.runtime;

import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.Durable;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.turn.NodeContext;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes a node once, on request or with its system. Any thread may call it. */
final class Closing implements SystemExtension {
    private static final Logger log = LoggerFactory.getLogger(Durable.class);
    private static final long GRACE_NANOS = 2_000_000_000;

    final DurableRuntime runtime;
    private final AtomicBoolean begun = new AtomicBoolean();
    private final AtomicBoolean disconnected = new AtomicBoolean();
    private volatile boolean done;

    Closing(DurableRuntime runtime) {
        this.runtime = runtime;
    }

    boolean hasBegun() {
        return begun.get();
    }

    @Override
    public boolean isDrained() {
        return runtime.node.committer().isIdle() && runtime.node.busyOutboxes().get() == 0;
    }

    @Override
    public void afterActorsStop() {
        disconnect();
    }

    /** See {@link Durable#close}. */
    void close() {
        MailContext mailContext = runtime.node.mailContext();
        runtime.types.placement().closing();
        boolean inActor = ThreadContext.current().isInside(mailContext);
        if (!begun.compareAndSet(false, true)) {
            if (!inActor) {
                await(Target.FOREVER, () -> done);
            }
        } else if (inActor) {
            mailContext.scheduler().forkPlatform("closer", this::drainAndDisconnect);
        } else {
            drainAndDisconnect();
        }
    }

    private void drainAndDisconnect() {
        boolean interrupted = Thread.interrupted();
        List<EntityHost> hosts = runtime.types.lastHosts();
        var stopped = CompletableFuture.allOf(
                hosts.stream().map(host -> host.live.stop(_ -> true, true)).toArray(CompletableFuture<?>[]::new));
        Duration limit = runtime.node.mailContext().limits().close();
        if (!await(Target.nanos(limit, "limit"), () -> stopped.isDone() && isDrained())) {
            log.warn("Closing the store: its actors did not finish within {}. Their stored mail stays.", limit);
        }
        for (EntityHost host : hosts) {
            var _ = host.abandon(_ -> true);
            runtime.systemRuntime.removeEntities(host.name());
        }
        disconnect();
        runtime.systemRuntime.detach(this);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends the node's threads and gives up the store, without waiting for its entities. */
    void disconnect() {
        begun.set(true);
        if (disconnected.compareAndSet(false, true)) {
            NodeContext node = runtime.node;
            runtime.projections.stopAll();
            runtime.journals.close();
            runtime.intake.close();
            await(GRACE_NANOS, node.committer()::isIdle);
            runtime.sweeper.close(GRACE_NANOS);
            node.committer().close(GRACE_NANOS);
            runtime.types.placementIfAny().ifPresent(Placement::closed);
            node.reader().close();
            runtime.database.close();
            runtime.systemRuntime.releaseEntityTypes(runtime.holder);
            node.logLimit().endPeriod();
            done = true;
        }
    }

    private boolean await(long timeoutNanos, BooleanSupplier condition) {
        var _ = runtime.node.mailContext().await("the store to close", timeoutNanos, condition);
        return condition.getAsBoolean();
    }
}
