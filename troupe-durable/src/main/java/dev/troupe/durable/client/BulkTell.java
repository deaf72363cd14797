package dev.troupe.durable.client;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.BacklogThrottle;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores a stream of messages in order, in parts. One thread adds them. A message goes at once if no part is being
 * stored. Otherwise it goes when that part has been, so a slow source is not held back and a fast one fills large parts.
 */
final class BulkTell {
    // I1: the messages that are stored are the first ones. Parts that overlap share a generation, so none is stored
    // after an earlier one has failed.

    private static final int MOST_PART_BYTES = 128 << 10;
    private static final int PARTS_IN_FLIGHT = 4;

    private final NodeContext node;
    private final UnstoredBulk unstored;
    private volatile @Nullable Thread sender;

    // Guarded by this. The writer takes the lock too, so nobody blocks while holding it.
    private final Deque<Part> submitted = new ArrayDeque<>(); // not known to be stored
    private @Nullable Part filling;
    private int generation;
    private long count;

    /** Creates one whose listener hears of each stored message, after its receiver. */
    BulkTell(NodeContext node, NodeContext.MailListener listener) {
        this.node = node.alsoTelling(listener);
        unstored = UnstoredBulk.of(node);
    }

    /** Returns how many messages have been added. */
    synchronized long count() {
        return count;
    }

    /** Adds a message. It blocks while too much is in flight, and throws {@link StoreException} if a part has failed. */
    void add(OutgoingMessage message) {
        if (!unstored.awaitOwn(message.to(), this, Target.FOREVER)) {
            throw new StoreException(
                    "Interrupted while an earlier message to " + message.to().path() + " was stored");
        }
        sender = Thread.currentThread();
        BacklogThrottle throttle = node.committer().throttle();
        Part toAwait;
        synchronized (this) {
            if (filling == null) {
                if (submitted.isEmpty()) {
                    unstored.add(this);
                }
                generation = submitted.isEmpty() ? node.committer().generation() : generation;
                filling = new Part(generation, count);
            }
            filling.send(message);
            filling.receivers.add(message.to());
            count++;
            if (submitted.isEmpty() || filling.bytes() >= Math.min(MOST_PART_BYTES, throttle.limitBytes() / 2)) {
                submitFilling();
            }
            Part oldest = submitted.peekFirst();
            toAwait = oldest != null
                            && (submitted.size() > (throttle.isBehind() ? 1 : PARTS_IN_FLIGHT) || oldest.getAsBoolean())
                    ? oldest
                    : null;
        }
        if (toAwait != null) {
            toAwait.awaitStored();
        }
    }

    /** Blocks until all that was added is stored, or throws {@link StoreException}. */
    void flush() {
        List<Part> open;
        synchronized (this) {
            submitFilling();
            open = List.copyOf(submitted);
        }
        open.forEach(Part::awaitStored);
    }

    /** See {@link UnstoredBulk#awaitOwn}. */
    boolean awaitOwn(Address entity, long timeoutNanos) {
        if (!Thread.currentThread().equals(sender)) {
            return true;
        }
        Optional<Part> last;
        synchronized (this) {
            if (filling != null && filling.receivers.contains(entity)) {
                submitFilling();
            }
            last = submitted.reversed().stream()
                    .filter(part -> part.receivers.contains(entity))
                    .findFirst();
        }
        return last.isEmpty() || last.get().problem(timeoutNanos) == null || last.get().failure != null;
    }

    private void submitFilling() {
        Part part = filling;
        if (part != null) {
            filling = null;
            submitted.add(part);
            node.committer().submit(part);
        }
    }

    private synchronized void stored(Part part) {
        submitted.remove(part);
        if (submitted.isEmpty() && filling == null) {
            unstored.remove(this);
        } else if (submitted.isEmpty()) {
            submitFilling();
        }
    }

    private final class Part extends AwaitedWrite {
        private final Set<Address> receivers = new HashSet<>();
        private final long before; // the messages in earlier parts

        Part(int generation, long before) {
            super(BulkTell.this.node, generation);
            this.before = before;
        }

        @Override
        protected void committed(long commit) {
            super.committed(commit);
            stored(this);
        }

        @Override
        protected void failed(StoreException cause, boolean mayBeStored) {
            super.failed(cause, mayBeStored);
            unstored.remove(BulkTell.this); // nothing more of it will be stored
        }

        void awaitStored() {
            String problem = problem(Target.FOREVER);
            if (problem != null) {
                String rest = failure == null || mayBeStored ? "some that follow may be" : "the rest are not";
                throw new StoreException(
                        "The first " + before + " messages are stored, and " + rest + ": " + problem, failure);
            }
        }
    }
}
