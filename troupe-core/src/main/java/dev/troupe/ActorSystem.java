package dev.troupe;

import dev.troupe.core.cell.ActorTree;
import dev.troupe.core.schedule.TaskScheduler;
import dev.troupe.core.schedule.WorkerScheduler;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.TimeLimits;
import dev.troupe.core.spi.trace.Trace;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs actors. Every method may be called from any thread, and only {@link #close} blocks. An open system keeps the JVM
 * alive (<a href="{@docRoot}/index.html#G10">G10</a>).
 *
 * <p>Make one system per application. It starts {@linkplain #spawn(String, Props) actors}, {@linkplain #pool pools},
 * {@linkplain #entities entities} and {@linkplain #topic topics}, and collects the {@linkplain #deadLetters messages
 * that were not handled}. Durable actors, workflows and a cluster are opened on it, and close with it.
 *
 * {@snippet :
 * record Greet(String name, Reply<String> reply) {}
 *
 * try (var system = ActorSystem.create("app")) {
 *     Pid<Greet> greeter = system.spawn("greeter", () -> (ctx, greet) -> greet.reply().send("Hello, " + greet.name()));
 *     String greeting = greeter.ask(reply -> new Greet("Ada", reply));
 * }
 * }
 */
public final class ActorSystem implements AutoCloseable {
    static {
        new InternalAccess().install();
    }

    final ActorTree tree;

    private ActorSystem(Builder settings, Function<String, TaskScheduler> scheduler) {
        var limits = new TimeLimits(settings.askTimeout, settings.closeTimeout, settings.stuckAfter);
        this.tree = new ActorTree(this, settings.name, limits, scheduler);
    }

    /**
     * Starts a system with the default settings.
     *
     * @param name shows in the names of threads, and follows the rule of {@link #spawn(String, Props)}
     * @throws IllegalArgumentException if the name is malformed
     */
    public static ActorSystem create(String name) {
        return builder(name).build();
    }

    /** Returns a builder for a system with other settings. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    /** Returns the system's name. */
    public String name() {
        return tree.name();
    }

    /** Starts a top-level actor with a generated name. */
    public <T> Pid<T> spawn(Supplier<? extends Actor<T>> factory) {
        return tree.root().spawn(null, Props.of(factory));
    }

    /** Starts a named top-level actor. See {@link #spawn(String, Props)}. */
    public <T> Pid<T> spawn(String name, Supplier<? extends Actor<T>> factory) {
        return spawn(name, Props.of(factory));
    }

    /** Starts a top-level actor with a generated name. */
    public <T> Pid<T> spawn(Props<T> props) {
        return tree.root().spawn(null, props);
    }

    /**
     * Starts a named top-level actor, which takes mail at once. A factory that throws is a crash for the supervisor.
     *
     * @param name 1 to 255 letters, digits and {@code - _ . : @ + = ~}, not dots alone; free again once the actor stops
     * @throws IllegalArgumentException if the name is malformed or a live sibling has it
     * @throws IllegalStateException if the system is closed
     */
    public <T> Pid<T> spawn(String name, Props<T> props) {
        return tree.root().spawn(Objects.requireNonNull(name, "The name is null"), props);
    }

    /**
     * Starts a top-level pool. Stopping, poisoning or watching its address applies to the pool as a whole.
     *
     * @return the pool's one address
     * @throws IllegalArgumentException if the name is malformed or a live top-level actor has it
     * @throws IllegalStateException if the system is closed
     */
    public <T> Pid<T> pool(String name, Pool<T> pool) {
        return tree.root().pool(name, pool);
    }

    /**
     * Refuses new mail at once, and stops the actor after its running turn, ahead of queued mail
     * (<a href="{@docRoot}/index.html#G4">G4</a>, <a href="{@docRoot}/index.html#G8">G8</a>).
     *
     * @return completes when the actor and its children have stopped
     */
    public CompletableFuture<Void> stop(Pid<?> pid) {
        return Target.of(pid).stop(false);
    }

    /**
     * Refuses new mail at once, and stops the actor after its queued mail.
     *
     * @return completes when the actor and its children have stopped
     */
    public CompletableFuture<Void> poison(Pid<?> pid) {
        return Target.of(pid).stop(true);
    }

    /**
     * Registers a type of entities, which live at {@code /user/<type>/<id>}.
     *
     * @param byId gives the props of an entity that is about to start; it runs on the sender's thread, so keep it quick
     * @throws IllegalArgumentException if the name is malformed, or a type, a top-level actor or a cluster has it
     * @throws IllegalStateException if the system is closed
     */
    public <T> Entities<T> entities(String type, Function<String, Props<T>> byId) {
        return tree.localEntities(type, byId);
    }

    /**
     * Returns the topic with this name, which is made on first use, and forgotten once it has neither a subscriber nor
     * a holder.
     *
     * @throws IllegalArgumentException if the name is empty, the topic exists with another message class, or a
     *     cluster has a topic of this name
     */
    public <T> Topic<T> topic(String name, Class<T> messages) {
        Objects.requireNonNull(messages, "The message class is null");
        if (Objects.requireNonNull(name, "The name is null").isEmpty()) {
            throw new IllegalArgumentException("The name of a topic is empty");
        }
        return tree.topics().get(name, messages);
    }

    /** Returns the messages that were not handled. */
    public DeadLetters deadLetters() {
        return tree.mailContext().deadLetters();
    }

    /** Returns the counters. It visits every actor for the backlog, so poll it rather than call it per message. */
    public Stats stats() {
        return tree.stats();
    }

    /** Returns how many messages wait in one actor's mailbox, or in those of a pool's members. */
    public int backlog(Pid<?> pid) {
        return Target.of(pid).backlog();
    }

    /**
     * Runs an action so that what it sends belongs to the caller's trace (<a href="{@docRoot}/index.html#G9">G9</a>).
     *
     * @param trace a W3C trace id (32 hex digits, not all zero) or a whole {@code traceparent} header. If it is null or
     *     malformed, a new trace starts, so a request's header can be passed unchecked.
     */
    public <R extends @Nullable Object> R traced(@Nullable String trace, Supplier<R> action) {
        return ThreadContext.traced(Trace.parse(trace).orElseGet(tree.mailContext()::newTrace), action);
    }

    /** Like {@link #traced(String, Supplier)}, for an action with no result. */
    public void traced(@Nullable String trace, Runnable action) {
        this.<@Nullable Void>traced(trace, () -> {
            action.run();
            return null;
        });
    }

    /** Returns the trace of the calling turn, piped work or {@link #traced} action, if this thread is in one. */
    public Optional<String> traceId() {
        return Optional.ofNullable(ThreadContext.current().traceIfAny()).map(Trace::id);
    }

    /** Returns whether {@link #close} has got so far as to refuse outside mail. */
    public boolean isClosed() {
        return tree.mailContext().isClosing();
    }

    /**
     * Returns why the runtime cannot go on, or an empty list while it can
     * (<a href="{@docRoot}/index.html#G11">G11</a>). It suits a liveness probe: a problem is listed only when
     * restarting the process is the cure, as when one of Troupe's threads has done nothing but fail for a minute. A
     * database that is down, a crashing actor or a stuck turn is no such problem. It never blocks.
     */
    public List<String> livenessProblems() {
        return tree.mailContext().scheduler().liveness().problems();
    }

    /**
     * Shuts down in order (<a href="{@docRoot}/index.html#G10">G10</a>): refuses outside mail, lets accepted mail
     * finish, stops all actors, and closes what was opened on this system. Actors that are late for the close timeout
     * are interrupted and named in the log. It blocks until all that is done, except in one of this system's own
     * actors, where it only starts the shutdown.
     */
    @Override
    public void close() {
        tree.close();
    }

    @Override
    public String toString() {
        return "ActorSystem[" + name() + "]";
    }

    /** The settings of a system. A duration that is not positive is an {@link IllegalArgumentException}. */
    public static final class Builder {
        private final String name;
        private Duration askTimeout = Duration.ofSeconds(30);
        private Duration closeTimeout = Duration.ofSeconds(10);
        private Duration stuckAfter = Duration.ofSeconds(30);
        private boolean addCarriers = true;

        private Builder(String name) {
            this.name = Paths.checkName(name);
        }

        /** Sets the timeout of asks that name none: 30 seconds by default. */
        public Builder askTimeout(Duration timeout) {
            askTimeout = positive(timeout, "askTimeout");
            return this;
        }

        /** Sets how long {@link ActorSystem#close} lets accepted mail run: 10 seconds by default. */
        public Builder closeTimeout(Duration timeout) {
            closeTimeout = positive(timeout, "closeTimeout");
            return this;
        }

        /**
         * Sets how long a turn, a wait, a pipe or any other call into your code may last before a warning names it,
         * with its stack: 30 seconds by default.
         */
        public Builder stuckAfter(Duration limit) {
            stuckAfter = positive(limit, "stuckAfter");
            return this;
        }

        /**
         * Sets whether the system may raise the JVM's virtual-thread parallelism while actors occupy every carrier, so
         * that other virtual threads still run (<a href="{@docRoot}/index.html#G7">G7</a>). On by default, unless the
         * application has set the parallelism itself. When it is off, they wait behind turns that compute for long.
         */
        public Builder addCarriers(boolean allowed) {
            addCarriers = allowed;
            return this;
        }

        /** Starts the system. */
        public ActorSystem build() {
            return build(Supplier::get);
        }

        ActorSystem build(Function<Supplier<TaskScheduler>, TaskScheduler> scheduler) {
            return new ActorSystem(
                    this, systemName -> scheduler.apply(() -> new WorkerScheduler(systemName, addCarriers)));
        }

        private static Duration positive(Duration value, String setting) {
            if (!value.isPositive()) {
                throw new IllegalArgumentException(setting + " must be positive, but got " + value);
            }
            return value;
        }
    }
}
