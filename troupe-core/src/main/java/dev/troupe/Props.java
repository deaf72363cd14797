package dev.troupe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.troupe.core.cell.PropsDefinition;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * How to make and run an actor. Immutable: each setter returns a copy.
 *
 * <!-- given: ActorSystem system;
 * class Indexer implements Actor<String> { public void receive(Context<String> ctx, String text) {} } -->
 * {@snippet :
 * Props<String> props = Props.of(Indexer::new)
 *         .mailbox(100)
 *         .overflow(Overflow.REJECT)
 *         .supervisor(failure -> Decision.resume());
 * Pid<String> indexer = system.spawn("indexer", props);
 * }
 *
 * @param <T> the messages that the actor takes
 */
public final class Props<T> {
    private static final int DEFAULT_CAPACITY = 10_000;
    private static final int MAX_CAPACITY = 500_000_000; // the hard limit of G6, twice this, must fit an int difference

    final PropsDefinition<T> definition;

    private Props(
            Supplier<? extends Actor<T>> factory,
            int capacity,
            Overflow overflow,
            Supervisor supervisor,
            long idleNanos,
            boolean platformThread) {
        definition = new PropsDefinition<>(factory, capacity, overflow, supervisor, idleNanos, platformThread);
    }

    /**
     * Returns the default settings for a factory. It runs on the actor's own thread, at the start and at each restart,
     * and must make a new object each time unless the object has no fields.
     */
    public static <T> Props<T> of(Supplier<? extends Actor<T>> factory) {
        return new Props<>(factory, DEFAULT_CAPACITY, Overflow.WAIT, Supervisor.standard(), 0, false);
    }

    /**
     * Sets how many messages may wait behind the one being handled: 10,000 by default. Room costs nothing until used.
     * Anything above 500 million counts as 500 million.
     *
     * @throws IllegalArgumentException if it is less than 1
     */
    public Props<T> mailbox(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("A mailbox capacity must be at least 1, but got " + capacity);
        }
        return new Props<>(
                definition.factory(),
                Math.min(capacity, MAX_CAPACITY),
                definition.overflow(),
                definition.supervisor(),
                definition.idleNanos(),
                definition.platformThread());
    }

    /** Sets what a sender meets at a full mailbox: {@link Overflow#WAIT} by default. */
    public Props<T> overflow(Overflow policy) {
        return new Props<>(
                definition.factory(),
                definition.capacity(),
                policy,
                definition.supervisor(),
                definition.idleNanos(),
                definition.platformThread());
    }

    /** Sets who decides when this actor crashes: {@link Supervisor#standard} by default. */
    public Props<T> supervisor(Supervisor supervisor) {
        return new Props<>(
                definition.factory(),
                definition.capacity(),
                definition.overflow(),
                supervisor,
                definition.idleNanos(),
                definition.platformThread());
    }

    /**
     * Ends an entity's instance when it has been idle for this long: no mail, stash, open ask, timer, pipe, watch,
     * watcher or child. Off by default, since the instance's state goes with it. Only entities take it; {@code spawn}
     * refuses it.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public Props<T> passivateAfter(Duration idle) {
        if (!idle.isPositive()) {
            throw new IllegalArgumentException("An idle time must be positive, but got " + idle);
        }
        return new Props<>(
                definition.factory(),
                definition.capacity(),
                definition.overflow(),
                definition.supervisor(),
                NANOSECONDS.convert(idle),
                definition.platformThread());
    }

    /** Gives the actor one platform thread for its whole life, for native calls, thread affinity or heavy work. */
    public Props<T> platformThread() {
        return new Props<>(
                definition.factory(),
                definition.capacity(),
                definition.overflow(),
                definition.supervisor(),
                definition.idleNanos(),
                true);
    }
}
