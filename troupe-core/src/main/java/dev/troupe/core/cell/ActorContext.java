package dev.troupe.core.cell;

import static java.util.Objects.requireNonNull;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cell as its actor sees it. It checks arguments, and that the caller is in that actor's turn (G1). */
final class ActorContext<T> implements Context<T> {
    private final Cell<T> cell;

    /**
     * A copy of the cell's field, since reading that one takes a cache line from the actor's senders. Turn owner only.
     */
    private @Nullable Extras<T> extras;

    ActorContext(Cell<T> cell, @Nullable Extras<T> extras) {
        this.cell = cell;
        this.extras = extras;
    }

    @Override
    public Pid<T> self() {
        return cell.self();
    }

    @Override
    public ActorSystem system() {
        return cell.family.tree.system();
    }

    @Override
    public Instant now() {
        context("now");
        return cell.mailContext().scheduler().clock().now();
    }

    @Override
    public <U> Pid<U> spawn(Supplier<? extends Actor<U>> factory) {
        return spawn(Props.of(factory));
    }

    @Override
    public <U> Pid<U> spawn(String name, Supplier<? extends Actor<U>> factory) {
        return spawn(name, Props.of(factory));
    }

    @Override
    public <U> Pid<U> spawn(Props<U> props) {
        return living("spawn").children().spawn(null, props);
    }

    @Override
    public <U> Pid<U> spawn(String name, Props<U> props) {
        return living("spawn").children().spawn(requireNonNull(name, "The name is null"), props);
    }

    @Override
    public <U> Pid<U> pool(String name, Pool<U> pool) {
        return living("pool").children().pool(name, pool);
    }

    @Override
    public void stop() {
        context("stop");
        extras().lifecycle.quit();
    }

    @Override
    public void become(Actor<T> next) {
        context("become");
        cell.behavior = requireNonNull(next, "The next behaviour is null");
        cell.endBatch();
    }

    @Override
    public void stash() {
        Envelope current = context("stash").envelope();
        if (current == null || current instanceof Signal) {
            throw new IllegalStateException(cell.path() + " has no message to stash in started() or stopped()");
        }
        extras().stash().stash(current);
    }

    @Override
    public void unstashAll() {
        context("unstashAll");
        if (cell.extrasIfAny() != null && extras().stash().unstashAll()) {
            cell.signalControl();
        }
    }

    @Override
    public void watch(Pid<?> other, Function<Optional<Throwable>, T> whenStopped) {
        living("watch").watches().watch(Target.of(other), requireNonNull(whenStopped, "The function is null"));
    }

    @Override
    public void unwatch(Pid<?> other) {
        context("unwatch");
        extras().watches().unwatch(Target.of(other));
    }

    @Override
    public void after(String key, Duration delay, T message) {
        long delayNanos = requireNonNull(delay, "The delay is null").isNegative() ? 0 : Target.nanos(delay, "delay");
        living("after").timersAndPipes().after(key(key), delayNanos, message(message), trace("after"));
    }

    @Override
    public void every(String key, Duration period, T message) {
        long periodNanos = Target.nanos(period, "period");
        if (periodNanos == 0) {
            throw new IllegalArgumentException("The period must be positive, but got " + period);
        }
        living("every").timersAndPipes().every(key(key), periodNanos, message(message));
    }

    @Override
    public <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, T> toMessage) {
        requireNonNull(work, "The work is null");
        requireNonNull(toMessage, "The function is null");
        living("pipe").timersAndPipes().<R>pipe(key(key), work, toMessage, trace("pipe"));
    }

    @Override
    public void cancel(String key) {
        context("cancel");
        extras().timersAndPipes().cancel(key(key));
    }

    @Override
    public String traceId() {
        return trace("traceId").id();
    }

    private static String key(String key) {
        return requireNonNull(key, "The key is null");
    }

    private T message(T message) {
        return requireNonNull(message, "The timer's message is null");
    }

    private Trace trace(String method) {
        return requireNonNull(context(method).traceIfAny());
    }

    private ThreadContext context(String method) {
        ThreadContext context = ThreadContext.current();
        if (!cell.equals(context.actor())) {
            throw new IllegalStateException("Context." + method + " of " + cell.path() + " was called outside its turn."
                    + " From another thread or actor, send it a message instead.");
        }
        return context;
    }

    /** Returns the extras, for something that must not outlive the instance. */
    private Extras<T> living(String method) {
        context(method);
        if (extras().lifecycle.isEnding()) {
            throw new IllegalStateException(cell.path() + " cannot " + method + " in stopped()");
        }
        return extras();
    }

    private Extras<T> extras() {
        if (extras == null) {
            extras = cell.extras();
        }
        return extras;
    }

    @Override
    public String toString() {
        return "Context[" + cell.path() + "]";
    }
}
