package dev.troupe.durable.client;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.turn.NodeContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The bulk tells that have messages on their way to the store, which their threads' later sends must follow (G2). */
final class UnstoredBulk {
    private final Set<BulkTell> busy = ConcurrentHashMap.newKeySet();

    private UnstoredBulk() {}

    static UnstoredBulk of(NodeContext node) {
        return node.mailContext().service(UnstoredBulk.class, _ -> new UnstoredBulk());
    }

    void add(BulkTell bulk) {
        busy.add(bulk);
    }

    void remove(BulkTell bulk) {
        busy.remove(bulk);
    }

    /**
     * Blocks until what the calling thread has sent an entity in bulk is stored, or has failed.
     *
     * @param except one that keeps its own order
     * @return false if the time ran out or the thread was interrupted
     */
    boolean awaitOwn(Address entity, @Nullable BulkTell except, long timeoutNanos) {
        if (!busy.isEmpty()) {
            for (BulkTell bulk : busy) {
                if (!bulk.equals(except) && !bulk.awaitOwn(entity, timeoutNanos)) {
                    return false;
                }
            }
        }
        return true;
    }
}
