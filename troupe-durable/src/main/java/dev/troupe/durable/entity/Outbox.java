package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.entity.Effects.Output;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets out one entity's committed tells to other actors, in order, on a thread that can wait for room as the writer
 * cannot. When too many are waiting, the entity waits too (G5).
 */
final class Outbox {
    // I1: while `queue` is not null, one thread is draining it.
    // I2: a reply follows the tells that were held before it, unless one of those is waiting for room. The full actor
    // may
    //     be the one that waits for the reply.
    private static final Logger log = LoggerFactory.getLogger(Outbox.class);
    private static final int CAPACITY = 10_000;

    /** A tell to an actor that is not durable. */
    record HeldTell(Target<?> target, Envelope envelope, long maxWaitNanos) implements Output {
        @Override
        public void release() {
            try {
                target.deliver(envelope, maxWaitNanos, ThreadContext.current());
            } catch (RuntimeException e) {
                log.error("A durable actor's message to {} could not be sent", target, e);
            }
        }

        @Override
        public void drop(AskException.Reason reason, String text, Throwable cause) {
            if (envelope instanceof AskHolder askHolder) {
                askHolder.release(reason, text, cause);
            }
        }
    }

    private final DurableRuntime node;
    private volatile @Nullable Queue<Output> queue; // it and its content are written under this lock
    private volatile @Nullable Target<?> stalledAt; // written under this lock
    private volatile int size; // written under this lock
    private boolean onlyTells; // guarded by this

    Outbox(DurableRuntime node) {
        this.node = node;
    }

    boolean isEmpty() {
        return queue == null;
    }

    /** Takes a turn's outputs, or returns false if they hold no tell and may leave at once.  */
    boolean takes(List<Output> outputs, boolean tells) {
        if (!tells && queue == null) {
            return false;
        }
        var ahead = new ArrayList<Output>();
        synchronized (this) {
            Queue<Output> line = queue;
            if (line == null) {
                queue = line = new ArrayDeque<>();
                node.beginErrand();
                node.mailContext().fork(this::drain);
            }
            for (Output output : outputs) {
                (stalledAt == null || output instanceof HeldTell ? line : ahead).add(output);
            }
            onlyTells &= stalledAt != null;
            size = line.size();
        }
        ahead.forEach(Output::release);
        return true;
    }

    /** Blocks the entity while the outbox is full. */
    void awaitRoom() {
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
        for (Output output; (output = next()) != null; ) {
            if (output instanceof HeldTell tell && mayBeFull(tell.target())) {
                stall(tell.target());
            }
            output.release();
        }
        node.endErrand();
    }

    private static boolean mayBeFull(Target<?> target) {
        return target.isFull() || (!(target instanceof LocalActor<?>) && target.backlog() > 0);
    }

    /** What goes ahead leaves under the lock, so that later outputs cannot overtake it. */
    private synchronized void stall(Target<?> target) {
        stalledAt = target;
        Queue<Output> line = queue;
        if (line != null && !onlyTells) {
            var ahead = new ArrayList<Output>();
            line.removeIf(output -> !(output instanceof HeldTell) && ahead.add(output));
            onlyTells = true;
            ahead.forEach(Output::release);
        }
    }

    private synchronized @Nullable Output next() {
        Queue<Output> line = queue;
        Output output = line == null ? null : line.poll();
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
