package dev.troupe.durable.turn;

import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.RuntimeLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Lets out one entity's committed tells to other actors, in order, on a thread that can wait for room as the writer
 * cannot. When too many are waiting, the entity waits too (G5).
 */
public final class Outbox {
    // I1: while `queue` is not null, one thread is draining it.
    // I2: a reply follows the tells that were held before it, unless one of those is waiting for room. The full actor
    // may be the one that waits for the reply.

    private static final int CAPACITY = 10_000;

    private final NodeContext node;
    private volatile @Nullable Queue<HeldOutput> queue; // it and its content are written under this lock
    private volatile @Nullable Target<?> stalledAt; // written under this lock
    private volatile int size; // written under this lock
    private boolean onlyTells; // guarded by this

    /** Creates an empty outbox. */
    public Outbox(NodeContext node) {
        this.node = node;
    }

    /** Returns whether nothing is waiting to leave. */
    public boolean isEmpty() {
        return queue == null;
    }

    /** Takes a turn's outputs, or returns false if they hold no tell and may leave at once.  */
    public boolean takes(List<HeldOutput> outputs, boolean tells) {
        if (!tells && queue == null) {
            return false;
        }
        var ahead = new ArrayList<HeldOutput>();
        synchronized (this) {
            Queue<HeldOutput> line = queue;
            if (line == null) {
                queue = line = new ArrayDeque<>();
                node.busyOutboxes().incrementAndGet();
                node.mailContext().fork(this::drain);
            }
            for (HeldOutput output : outputs) {
                (stalledAt == null || output instanceof HeldTell ? line : ahead).add(output);
            }
            onlyTells &= stalledAt != null;
            size = line.size();
        }
        ahead.forEach(HeldOutput::release);
        return true;
    }

    /** Blocks the entity while the outbox is full. */
    public void awaitRoom() {
        if (size >= CAPACITY) {
            MailContext mailContext = node.mailContext();
            ThreadContext.current()
                    .await(
                            mailContext,
                            new Room(),
                            mailContext.scheduler().timeouts().nanoTime(),
                            Target.FOREVER);
        }
    }

    private void drain() {
        for (HeldOutput output; (output = next()) != null; ) {
            if (output instanceof HeldTell tell && mayBeFull(tell.target())) {
                stall(tell.target());
            }
            RuntimeLoop.runOnce("an outbox", output::release);
        }
        node.busyOutboxes().decrementAndGet();
    }

    private static boolean mayBeFull(Target<?> target) {
        return target.isFull() || (!(target instanceof LocalActor<?>) && target.backlog() > 0);
    }

    /** What goes ahead leaves under the lock, so that later outputs cannot overtake it. */
    private synchronized void stall(Target<?> target) {
        stalledAt = target;
        Queue<HeldOutput> line = queue;
        if (line != null && !onlyTells) {
            var ahead = new ArrayList<HeldOutput>();
            line.removeIf(output -> !(output instanceof HeldTell) && ahead.add(output));
            onlyTells = true;
            ahead.forEach(HeldOutput::release);
        }
    }

    private synchronized @Nullable HeldOutput next() {
        Queue<HeldOutput> line = queue;
        HeldOutput output = line == null ? null : line.poll();
        stalledAt = null;
        size = line == null ? 0 : line.size();
        if (output == null) {
            queue = null;
        }
        return output;
    }

    private final class Room implements Wait {
        @Override
        public boolean getAsBoolean() {
            return size < CAPACITY;
        }

        @Override
        public List<? extends LocalActor<?>> blockers() {
            return stalledAt instanceof LocalActor<?> full && full.isFull() && !getAsBoolean()
                    ? List.of(full)
                    : List.of();
        }

        @Override
        public String describe() {
            return "room for its tells at " + stalledAt;
        }
    }
}
