package dev.troupe.durable.runtime;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.client.EntityPid;
import dev.troupe.durable.client.Router;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.store.IndexStates;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills the new indexes of one type in the background. The node that owns the type's first shard asks each entity, on
 * whichever node it runs, to enter itself. So an index is written only in its entities' own turns, and within their
 * memory budget. The position is stored, and another node goes on from there.
 */
final class IndexFiller {
    private static final Logger log = LoggerFactory.getLogger(IndexFiller.class);
    private static final long PAGE_ENTITIES = 256;

    private static final long FIRST_RETRY_NANOS = 100_000_000;

    private final NodeContext node;
    private final Database database;
    private final Router router;
    private final EntityDefinition type;
    private final BooleanSupplier inCharge;
    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicBoolean retrying = new AtomicBoolean();

    IndexFiller(NodeContext node, Database database, Router router, EntityDefinition type, BooleanSupplier inCharge) {
        this.node = node;
        this.database = database;
        this.router = router;
        this.type = type;
        this.inCharge = inCharge;
    }

    /** Stores, ahead of every later turn of this incarnation, which indexes this node keeps up to date. It never blocks. */
    void declare() {
        var declaration = new Effects(node, null, CommitUnit.ANY_GENERATION) {
            @Override
            protected void failed(StoreException cause, boolean mayBeStored) {
                if (!router.isClosed() && node.committer().isJoined()) { // otherwise the next join declares again
                    declare();
                }
            }
        };
        declaration.add(IndexStates.declare(node.lease().node(), type.name(), type.indexNames()));
        node.committer().submit(declaration);
    }

    /** Starts filling on a thread of its own, if there may be anything to fill. It never blocks. */
    void check() {
        check(FIRST_RETRY_NANOS);
    }

    private void check(long retryNanos) {
        if (!type.indexes().isEmpty() && inCharge.getAsBoolean() && running.compareAndSet(false, true)) {
            node.mailContext().fork(() -> {
                boolean[] complete = {false};
                RuntimeLoop.runOnce("filling the indexes of " + type.name(), () -> complete[0] = fill());
                running.set(false);
                if (!complete[0]) {
                    retryAfter(retryNanos);
                }
            });
        }
    }

    /** One chain of retries, at doubling intervals, goes on beside the sweeper's rounds. */
    private void retryAfter(long nanos) {
        if (retrying.compareAndSet(false, true)) {
            var _ = node.mailContext().scheduler().timeouts().schedule(nanos, () -> {
                retrying.set(false);
                check(Math.min(2 * nanos, Long.MAX_VALUE / 2));
            });
        }
    }

    /** Fills as far as it can, and returns whether the indexes that this node declares are complete. */
    private boolean fill() {
        try {
            IndexStates.forgetDeadHosts(database);
            while (inCharge.getAsBoolean()) {
                List<IndexStates.Unfilled> unfilled = node.reader().read(IndexStates.UNFILLED, type.name()).stream()
                        .filter(index -> type.indexNames().contains(index.name()))
                        .toList();
                List<IndexStates.Unfilled> ready = unfilled.stream()
                        .filter(IndexStates.Unfilled::declaredEverywhere)
                        .toList();
                if (ready.isEmpty() || !fillPage(ready)) {
                    return unfilled.isEmpty();
                }
            }
        } catch (StoreException | CompletionException e) {
            if (inCharge.getAsBoolean() && node.logLimit().allows()) {
                log.warn("Filling the indexes of {} is held up, and goes on later: {}", type.name(), e.getMessage());
            }
        }
        return false;
    }

    /** Returns false if this node is no longer in charge. */
    private boolean fillPage(List<IndexStates.Unfilled> unfilled) {
        String after = unfilled.getFirst().filledTo();
        List<String> ids = node.reader().read(Journal.IDS, type.name(), after, PAGE_ENTITIES);
        Duration timeout = node.mailContext().limits().ask();
        List<CompletableFuture<@Nullable Void>> asks = ids.stream()
                .map(id -> EntityPid.of(node, router, type, id)
                        .<@Nullable Void>askAsync(ControlMessage.Reindex::new, timeout))
                .toList();
        var all = CompletableFuture.allOf(asks.toArray(CompletableFuture<?>[]::new));
        Thread self = Thread.currentThread();
        var _ = all.whenComplete((_, _) -> node.mailContext().unpark(self));
        var _ = node.mailContext()
                .await("entities to be indexed", Target.FOREVER, () -> all.isDone() || !inCharge.getAsBoolean());
        if (!all.isDone()) {
            return false;
        }
        for (int i = 0; i < asks.size(); i++) {
            if (asks.get(i).isCompletedExceptionally()) {
                IndexStates.heldUp(database, type.name(), ids.get(i));
                asks.get(i).join();
            }
        }
        for (IndexStates.Unfilled index : unfilled) {
            if (index.filledTo().equals(after)) { // an entity enters itself into all of its indexes at once
                IndexStates.advance(database, type.name(), index, ids.size() < PAGE_ENTITIES ? null : ids.getLast());
            }
        }
        return true;
    }
}
