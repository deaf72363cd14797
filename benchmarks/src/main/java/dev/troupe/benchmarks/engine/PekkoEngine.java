package dev.troupe.benchmarks.engine;

import com.typesafe.config.ConfigFactory;
import dev.troupe.benchmarks.harness.Tally;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ExtensibleBehavior;
import org.apache.pekko.actor.typed.Scheduler;
import org.apache.pekko.actor.typed.Signal;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.TypedActorContext;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.Routers;
import org.apache.pekko.actor.typed.javadsl.StashBuffer;
import org.apache.pekko.actor.typed.javadsl.TimerScheduler;
import org.apache.pekko.actor.typed.pubsub.Topic;
import org.jspecify.annotations.Nullable;

/** Pekko Typed behind the shared API. Actors are {@link ExtensibleBehavior}s, which have no message matching to pay for. */
final class PekkoEngine implements Engine {
    private static final int STASH_CAPACITY = 10_000; // as in Troupe
    private static final int VIRTUAL_NODES = 10;

    /** Only an actor can spawn, so the guardian runs errands. */
    private interface Errand {
        void run(ActorContext<Errand> guardian);
    }

    private final ActorSystem<Errand> system;

    private PekkoEngine(String dispatcher) {
        Behavior<Errand> guardian = Behaviors.receive((ctx, errand) -> {
            errand.run(ctx);
            return Behaviors.same();
        });
        var config = ConfigFactory.parseString("pekko.actor.default-dispatcher {" + dispatcher + "}");
        system = ActorSystem.create(guardian, "bench", ConfigFactory.load(config));
    }

    static Engine withDispatcher(String settings) {
        return new PekkoEngine(settings);
    }

    @Override
    public <T> Ref<T> spawn(Supplier<Handler<T>> factory) {
        return start(behavior(factory));
    }

    @Override
    public <T> Ref<T> spawnRestarting(Supplier<Handler<T>> factory) {
        return start(Behaviors.supervise(behavior(factory))
                .onFailure(SupervisorStrategy.restart().withLoggingEnabled(false)));
    }

    @Override
    public void spawnBare(int count) throws InterruptedException {
        var tally = new Tally();
        system.tell(guardian -> {
            for (int i = 0; i < count; i++) {
                guardian.spawnAnonymous(new Bare()).tell(tally);
            }
        });
        tally.await(count, count);
    }

    @Override
    public <T> Ref<T> roundRobin(int size, Supplier<Handler<T>> factory) {
        return start(Routers.pool(size, behavior(factory)).withRoundRobinRouting());
    }

    @Override
    public <T> Ref<T> consistentHash(int size, Supplier<Handler<T>> factory, Function<T, String> key) {
        return start(Routers.pool(size, behavior(factory)).withConsistentHashingRouting(VIRTUAL_NODES, key));
    }

    @Override
    public <T> Consumer<T> topic(Class<T> messages, List<Ref<T>> subscribers) {
        Address<Topic.Command<T>> topic = start(Topic.create(messages, "topic"));
        subscribers.forEach(subscriber -> topic.tell(Topic.subscribe(((Address<T>) subscriber).ref())));
        // The topic drops what is published until the receptionist has told it of itself.
        while (AskPattern.<Topic.Command<T>, Topic.TopicStats>ask(
                                topic.ref(), Topic::getTopicStats, ASK_TIMEOUT, system.scheduler())
                        .toCompletableFuture()
                        .join()
                        .topicInstanceCount()
                == 0) {
            Thread.onSpinWait();
        }
        return message -> topic.tell(Topic.publish(message));
    }

    /** Pekko has entities only in a cluster. Within one process, the idiom is a parent with a map of children. */
    @Override
    public <T> BiConsumer<String, T> entities(Supplier<Handler<T>> factory) {
        record Addressed<M>(String id, M message) {}
        var children = new HashMap<String, ActorRef<T>>();
        Ref<Addressed<T>> parent = start(Behaviors.<Addressed<T>>receive((ctx, mail) -> {
            children.computeIfAbsent(mail.id(), id -> ctx.spawn(behavior(factory), id))
                    .tell(mail.message());
            return Behaviors.same();
        }));
        return (id, message) -> parent.tell(new Addressed<>(id, message));
    }

    @Override
    public void close() {
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
    }

    private <T> Address<T> start(Behavior<T> behavior) {
        var started = new CompletableFuture<ActorRef<T>>();
        system.tell(guardian -> started.complete(guardian.spawnAnonymous(behavior)));
        return new Address<>(started.join(), system.scheduler());
    }

    private static <T> Behavior<T> behavior(Supplier<Handler<T>> factory) {
        return Behaviors.setup(ctx -> new Host<>(ctx, factory.get()).start());
    }

    private record Address<T>(ActorRef<T> ref, Scheduler scheduler) implements Ref<T> {
        @Override
        public void tell(T message) {
            ref.tell(message);
        }

        @Override
        public <R> R ask(Function<Answer<R>, T> request) {
            return askAsync(request).join();
        }

        @Override
        public <R> CompletableFuture<R> askAsync(Function<Answer<R>, T> request) {
            return AskPattern.<T, R>ask(ref, replyTo -> request.apply(replyTo::tell), ASK_TIMEOUT, scheduler)
                    .toCompletableFuture();
        }
    }

    private static final class Host<T> extends ExtensibleBehavior<T> implements Scope<T> {
        private final ActorContext<T> ctx;
        private final Handler<T> handler;
        private @Nullable StashBuffer<T> stash; // these two are made on demand, so that other actors do not pay
        private @Nullable TimerScheduler<T> timers;
        private boolean stopping;
        private boolean unstashing;

        Host(ActorContext<T> ctx, Handler<T> handler) {
            this.ctx = ctx;
            this.handler = handler;
        }

        Behavior<T> start() {
            handler.started(this);
            return stopping ? Behaviors.stopped() : this;
        }

        @Override
        public Behavior<T> receive(TypedActorContext<T> unused, T message) throws Exception {
            handler.receive(this, message);
            if (unstashing) {
                unstashing = false;
                return stash().unstashAll(this);
            }
            return stopping ? Behaviors.stopped() : Behaviors.same();
        }

        @Override
        public Behavior<T> receiveSignal(TypedActorContext<T> unused, Signal signal) {
            return Behaviors.same();
        }

        @Override
        public Ref<T> self() {
            return new Address<>(ctx.getSelf(), ctx.getSystem().scheduler());
        }

        @Override
        public <U> Ref<U> spawn(Supplier<Handler<U>> factory) {
            return new Address<>(
                    ctx.spawnAnonymous(behavior(factory)), ctx.getSystem().scheduler());
        }

        @Override
        public void stop() {
            stopping = true;
        }

        @Override
        public void stash(T current) {
            stash().stash(current);
        }

        @Override
        public void unstashAll() {
            unstashing = true;
        }

        @Override
        public void watch(Ref<?> other, T whenStopped) {
            ctx.watchWith(((Address<?>) other).ref(), whenStopped);
        }

        @Override
        public void after(String key, Duration delay, T message) {
            if (timers == null) {
                Behavior.start(
                        Behaviors.<T>withTimers(made -> {
                            timers = made;
                            return this;
                        }),
                        ctx);
            }
            Objects.requireNonNull(timers).startSingleTimer(key, message, delay);
        }

        @Override
        public void pipe(String key, Supplier<T> work) {
            ctx.pipeToSelf(
                    CompletableFuture.supplyAsync(work, Thread::startVirtualThread),
                    (result, _) -> Objects.requireNonNull(result));
        }

        @Override
        @SuppressWarnings("unchecked") // ctx.ask wants the answer's class only to infer a type
        public <U> void ask(Ref<U> other, Function<Answer<T>, U> request) {
            ctx.ask(
                    Object.class,
                    ((Address<U>) other).ref(),
                    ASK_TIMEOUT,
                    replyTo -> request.apply(replyTo::tell),
                    (answer, _) -> (T) Objects.requireNonNull(answer));
        }

        private StashBuffer<T> stash() {
            if (stash == null) {
                Behavior.start(
                        Behaviors.<T>withStash(STASH_CAPACITY, made -> {
                            stash = made;
                            return this;
                        }),
                        ctx);
            }
            return Objects.requireNonNull(stash);
        }
    }

    private static final class Bare extends ExtensibleBehavior<Tally> {
        private long handled;

        @Override
        public Behavior<Tally> receive(TypedActorContext<Tally> ctx, Tally tally) {
            tally.report(++handled);
            return Behaviors.same();
        }

        @Override
        public Behavior<Tally> receiveSignal(TypedActorContext<Tally> ctx, Signal signal) {
            return Behaviors.same();
        }
    }
}
