package dev.troupe.benchmarks.engine;

import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/** What an actor can do in its turn. */
public interface Scope<T> {
    /** Returns this actor's address. */
    Ref<T> self();

    /** Starts a child. */
    <U> Ref<U> spawn(Supplier<Handler<U>> factory);

    /** Stops this actor after the current turn. */
    void stop();

    /** Sets the current message aside. */
    void stash(T current);

    /** Handles the stashed messages next. */
    void unstashAll();

    /** Gets a message when another actor stops. */
    void watch(Ref<?> other, T whenStopped);

    /** Gets a message after a delay. It replaces the timer that had the same key. */
    void after(String key, Duration delay, T message);

    /** Runs work that may block on a virtual thread, and gets its result as a message. */
    void pipe(String key, Supplier<T> work);

    /** Asks another actor, and handles its answer as a message. Troupe blocks for it, and Pekko uses {@code ctx.ask}. */
    <U> void ask(Ref<U> other, Function<Answer<T>, U> request) throws Exception;
}
