package dev.troupe.benchmarks.engine;

import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A running actor system. */
public interface Engine extends AutoCloseable {
    /** The timeout of every ask: Troupe's default. */
    Duration ASK_TIMEOUT = Duration.ofSeconds(30);

    /** Starts a top-level actor. */
    <T> Ref<T> spawn(Supplier<Handler<T>> factory);

    /** Starts an actor that is restarted at once when it crashes. */
    <T> Ref<T> spawnRestarting(Supplier<Handler<T>> factory);

    /**
     * Starts actors that hold one {@code long} each, without this package's wrappers, so that they can be weighed. It
     * blocks until each has handled one message.
     */
    void spawnBare(int count) throws InterruptedException;

    /** Starts a pool that gives each message to the next member. */
    <T> Ref<T> roundRobin(int size, Supplier<Handler<T>> factory);

    /** Starts a pool that gives messages with equal keys to the same member. */
    <T> Ref<T> consistentHash(int size, Supplier<Handler<T>> factory, Function<T, String> key);

    /** Returns what publishes to a topic with these subscribers. */
    <T> Consumer<T> topic(Class<T> messages, List<Ref<T>> subscribers);

    /** Returns what sends to actors by id, starting each on its first message. */
    <T> BiConsumer<String, T> entities(Supplier<Handler<T>> factory);

    /** Stops the system, and waits for that. */
    @Override
    void close();
}
