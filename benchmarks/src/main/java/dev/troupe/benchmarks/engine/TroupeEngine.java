package dev.troupe.benchmarks.engine;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.Topic;
import dev.troupe.benchmarks.harness.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Troupe behind the shared API. */
public final class TroupeEngine implements Engine {
    private final ActorSystem system;
    private final AtomicInteger names = new AtomicInteger();

    /** Runs workloads on a system, which it closes at the end. */
    public TroupeEngine(ActorSystem system) {
        this.system = system;
    }

    static Engine withDefaults() {
        return new TroupeEngine(ActorSystem.create("bench"));
    }

    @Override
    public <T> Ref<T> spawn(Supplier<Handler<T>> factory) {
        return new Address<>(system.spawn(props(factory)));
    }

    @Override
    public <T> Ref<T> spawnRestarting(Supplier<Handler<T>> factory) {
        return spawn(factory); // the default supervisor does that
    }

    @Override
    public void spawnBare(int count) throws InterruptedException {
        var tally = new Tally();
        for (int i = 0; i < count; i++) {
            system.spawn(Bare::new).tell(tally);
        }
        tally.await(count, count);
    }

    @Override
    public <T> Ref<T> roundRobin(int size, Supplier<Handler<T>> factory) {
        return new Address<>(system.pool(newName(), Pool.roundRobin(size, props(factory))));
    }

    @Override
    public <T> Ref<T> consistentHash(int size, Supplier<Handler<T>> factory, Function<T, String> key) {
        return new Address<>(system.pool(newName(), Pool.consistentHash(size, props(factory), key)));
    }

    @Override
    public <T> Consumer<T> topic(Class<T> messages, List<Ref<T>> subscribers) {
        Topic<T> topic = system.topic(newName(), messages);
        subscribers.forEach(subscriber -> topic.subscribe(((Address<T>) subscriber).pid()));
        return topic::publish;
    }

    @Override
    public <T> BiConsumer<String, T> entities(Supplier<Handler<T>> factory) {
        Entities<T> entities = system.entities(newName(), _ -> props(factory));
        return (id, message) -> entities.get(id).tell(message);
    }

    @Override
    public void close() {
        system.close();
    }

    private String newName() {
        return "n" + names.incrementAndGet();
    }

    private static <T> Props<T> props(Supplier<Handler<T>> factory) {
        return Props.of(() -> new Host<>(factory.get()));
    }

    private record Address<T>(Pid<T> pid) implements Ref<T> {
        @Override
        public void tell(T message) {
            pid.tell(message);
        }

        @Override
        public <R> R ask(Function<Answer<R>, T> request) {
            return pid.<R>ask(reply -> request.apply(new Replying<>(reply)));
        }

        @Override
        public <R> CompletableFuture<R> askAsync(Function<Answer<R>, T> request) {
            return pid.<R>askAsync(reply -> request.apply(new Replying<>(reply)), ASK_TIMEOUT);
        }
    }

    /** A record, so that the runtime finds the reply in a message and pays for that, as it does in an application. */
    private record Replying<R>(Reply<R> reply) implements Answer<R> {
        @Override
        public void send(R value) {
            reply.send(value);
        }
    }

    private static final class Host<T> implements Actor<T>, Scope<T> {
        private final Handler<T> handler;

        @SuppressWarnings("NullAway.Init") // started() runs first
        private Context<T> ctx;

        Host(Handler<T> handler) {
            this.handler = handler;
        }

        @Override
        public void started(Context<T> ctx) {
            this.ctx = ctx;
            handler.started(this);
        }

        @Override
        public void receive(Context<T> ctx, T message) throws Exception {
            handler.receive(this, message);
        }

        @Override
        public Ref<T> self() {
            return new Address<>(ctx.self());
        }

        @Override
        public <U> Ref<U> spawn(Supplier<Handler<U>> factory) {
            return new Address<>(ctx.spawn(props(factory)));
        }

        @Override
        public void stop() {
            ctx.stop();
        }

        @Override
        public void stash(T current) {
            ctx.stash();
        }

        @Override
        public void unstashAll() {
            ctx.unstashAll();
        }

        @Override
        public void watch(Ref<?> other, T whenStopped) {
            ctx.watch(((Address<?>) other).pid(), _ -> whenStopped);
        }

        @Override
        public void after(String key, Duration delay, T message) {
            ctx.after(key, delay, message);
        }

        @Override
        public void pipe(String key, Supplier<T> work) {
            ctx.pipe(key, work::get, (result, _) -> Objects.requireNonNull(result));
        }

        @Override
        public <U> void ask(Ref<U> other, Function<Answer<T>, U> request) throws Exception {
            handler.receive(this, other.ask(request));
        }
    }

    private static final class Bare implements Actor<Tally> {
        private long handled;

        @Override
        public void receive(Context<Tally> ctx, Tally tally) {
            tally.report(++handled);
        }
    }
}
