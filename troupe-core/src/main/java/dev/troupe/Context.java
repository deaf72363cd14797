package dev.troupe;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an actor can do in its turn. No method blocks. Outside the actor's own turn, every method but {@link #self} and
 * {@link #system} throws {@link IllegalStateException} (<a href="{@docRoot}/index.html#G1">G1</a>).
 *
 * <p>Timers, pipes, watches and children belong to the instance, and end with it at a restart
 * (<a href="{@docRoot}/index.html#G8">G8</a>). Their messages never wait and are never refused for lack of room
 * (<a href="{@docRoot}/index.html#G5">G5</a>). Timers and pipes share one set of keys.
 *
 * <!-- given: long fetchPrice() throws IOException; -->
 * {@snippet :
 * sealed interface PriceMessage {}
 * record Refresh() implements PriceMessage {}
 * record Fetched(Long price, Throwable error) implements PriceMessage {}
 *
 * final class Price implements Actor<PriceMessage> {
 *     private long cents;
 *
 *     public void started(Context<PriceMessage> ctx) {
 *         ctx.every("refresh", Duration.ofMinutes(1), new Refresh());
 *     }
 *
 *     public void receive(Context<PriceMessage> ctx, PriceMessage message) {
 *         switch (message) {
 *             case Refresh() -> ctx.pipe("fetch", () -> fetchPrice(), Fetched::new);
 *             case Fetched(var price, var error) -> cents = error == null ? price : cents;
 *         }
 *     }
 * }
 * }
 *
 * @param <T> the messages that the actor takes
 */
public interface Context<T> {
    /** Returns this actor's address. */
    Pid<T> self();

    /** Returns the system that runs this actor. */
    ActorSystem system();

    /** Returns the current time by the system's clock, which a test can move. */
    Instant now();

    /** Starts a child with a generated name. */
    <U> Pid<U> spawn(Supplier<? extends Actor<U>> factory);

    /** Starts a named child. See {@link ActorSystem#spawn(String, Props)} for names. */
    <U> Pid<U> spawn(String name, Supplier<? extends Actor<U>> factory);

    /** Starts a child with a generated name. */
    <U> Pid<U> spawn(Props<U> props);

    /**
     * Starts a named child. See {@link ActorSystem#spawn(String, Props)} for names.
     *
     * @throws IllegalArgumentException if the name is malformed or a live sibling has it
     * @throws IllegalStateException in {@link Actor#stopped}
     */
    <U> Pid<U> spawn(String name, Props<U> props);

    /** Starts a pool as a child. */
    <U> Pid<U> pool(String name, Pool<U> pool);

    /**
     * Stops this actor after the current message. Its queued mail becomes dead letters, unless it is an entity, whose
     * next message starts a new instance. An entity that stops in {@link Actor#started} does make dead letters of its
     * queued mail, since another instance would only do the same.
     */
    void stop();

    /** Has {@code next} receive the later messages. The lifecycle hooks stay those of the factory's instance. */
    void become(Actor<T> next);

    /**
     * Sets the current message aside until {@link #unstashAll}. The stash holds as many messages as the mailbox.
     *
     * @throws IllegalStateException if the stash is full, or there is no current message, or it is stashed already
     */
    void stash();

    /** Puts the stashed messages ahead of the mailbox, oldest first. */
    void unstashAll();

    /**
     * Gets one message when {@code other} stops, also if it has stopped already. A restart is not a stop.
     *
     * @param whenStopped makes the message, in this actor's turn, from the crash that ended the other, if any
     */
    void watch(Pid<?> other, Function<Optional<Throwable>, T> whenStopped);

    /** Ends a watch. Its message does not arrive, even if it is already queued. */
    void unwatch(Pid<?> other);

    /**
     * Sends this actor a message after a delay, in the current trace.
     *
     * @param key replaces the timer or pipe that has the same key
     * @param delay zero or negative to send the message at once
     */
    void after(String key, Duration delay, T message);

    /**
     * Sends this actor a message at a fixed rate, each in a new trace (<a href="{@docRoot}/index.html#G9">G9</a>).
     * Ticks fall on whole periods from this call, however long the turns take. They do not pile up: one that falls due
     * while the last is still queued is left out. For a fixed delay between turns, call {@link #after} in each turn
     * instead.
     *
     * @param key replaces the timer or pipe that has the same key
     * @param period also the time to the first tick
     * @throws IllegalArgumentException unless the period is positive
     */
    void every(String key, Duration period, T message);

    /**
     * Runs work on a virtual thread of its own while the actor goes on, and delivers its outcome as a message. It
     * replaces the timer or pipe that had the same key.
     *
     * @param work must not touch the actor's fields or this context. If it outlasts {@link
     *     ActorSystem.Builder#stuckAfter}, a warning names it.
     * @param toMessage makes the message, in this actor's turn, from the result or from what the work threw; the other
     *     argument is null
     */
    <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, T> toMessage);

    /**
     * Cancels a timer, or interrupts piped work. Nothing of it arrives later: neither its message nor what the work
     * tells this actor. An unknown key is ignored.
     */
    void cancel(String key);

    /**
     * Returns the current message's W3C trace id: 32 lower-case hex digits (<a href="{@docRoot}/index.html#G9">G9</a>).
     */
    String traceId();
}
