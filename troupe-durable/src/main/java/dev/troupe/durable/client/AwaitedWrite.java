package dev.troupe.durable.client;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import org.jspecify.annotations.Nullable;

/** A write from outside any turn, whose caller waits for the outcome. */
class AwaitedWrite extends Effects {
    // Written by the writer, and published by the completion.
    @Nullable
    StoreException failure;

    boolean mayBeStored;

    AwaitedWrite(NodeContext node, int generation) {
        super(node, null, generation);
    }

    /** Blocks until the write has ended. Returns why it is not known to be stored, or null if it is. */
    final @Nullable String problem(long timeoutNanos) {
        return switch (await(node.mailContext(), timeoutNanos)) {
            case OVER -> failure == null ? null : failure.getMessage();
            case TIMEOUT -> "The store did not answer in time";
            case INTERRUPTED -> "The caller was interrupted";
        };
    }

    @Override
    protected void failed(StoreException cause, boolean maybe) {
        failure = cause;
        mayBeStored = maybe;
    }
}
