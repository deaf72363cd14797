package dev.troupe.benchmarks.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.fixtures.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.Collectors;

/** Two hosts of durable counters, with default settings, and the longest that any of 64 callers waits for one. */
final class Outages implements AutoCloseable {
    record Increment(Reply<Long> reply) {}

    record Incremented() {}

    private static final int CALLERS = 64;
    private static final Duration THINK = Duration.ofMillis(10);
    private static final Duration CALM = Duration.ofSeconds(2);
    private static final EntityType<Increment> COUNTER =
            EntityType.of("counter", Increment.class, Incremented.class, Long.class, Counter::new);

    private static final class Counter implements DurableActor<Increment, Incremented, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long count, Incremented event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Increment, Incremented, Long> ctx, Increment message) {
            ctx.emit(new Incremented());
            message.reply().send(ctx.state());
        }
    }

    private interface Disturbance {
        void run() throws InterruptedException;
    }

    private final String database;
    private final ActorSystem system = ActorSystem.create("client");
    private final Cluster cluster;
    private final DurableEntities<Increment> counters;
    private final List<ChildJvm> hosts = new ArrayList<>();

    private Outages(String database) throws InterruptedException {
        this.database = database;
        cluster = TroupeRemote.join(system, database);
        counters = cluster.durable().client(COUNTER);
        addHost();
        addHost();
    }

    /** A host. */
    public static void main(String[] arguments) {
        TroupeRemote.join(ActorSystem.create("host"), arguments[0]).durable().entities(COUNTER);
        System.out.println("ready");
    }

    /** Kills a host. Callers repeat what fails, and wait until it succeeds. */
    static double failover(String database) throws Exception {
        try (var run = new Outages(database)) {
            return run.longestMillis(true, () -> {
                run.hosts.removeFirst().kill();
                run.awaitOwners();
            });
        }
    }

    /** Stops and replaces each host in turn. A call that fails fails the benchmark. */
    static double rollingRestart(String database) throws Exception {
        try (var run = new Outages(database)) {
            return run.longestMillis(false, () -> {
                for (int i = 0; i < 2; i++) {
                    ChildJvm host = run.hosts.removeFirst();
                    host.terminate();
                    host.awaitExit();
                    run.addHost();
                }
            });
        }
    }

    private void addHost() throws InterruptedException {
        hosts.add(ChildJvm.start(TwoProcesses.serverOptions(), Outages.class, database));
        hosts.getLast().await("ready");
        awaitOwners();
    }

    private void awaitOwners() throws InterruptedException {
        while (cluster.nodes().size() != hosts.size() + 1
                || cluster.shards(COUNTER.name()).values().stream()
                                .collect(Collectors.toSet())
                                .size()
                        != hosts.size()) {
            Thread.sleep(THINK);
        }
        Thread.sleep(CALM);
    }

    private double longestMillis(boolean retry, Disturbance disturbance) throws Exception {
        var longest = new LongAccumulator(Math::max, 0);
        var running = new AtomicBoolean(true);
        var callers = new ArrayList<Future<?>>();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < CALLERS; i++) {
                var counter = counters.get("counter-" + i);
                callers.add(threads.submit(() -> {
                    for (long began = System.nanoTime(); running.get(); ) {
                        try {
                            counter.ask(Increment::new);
                            longest.accumulate(System.nanoTime() - began);
                            Thread.sleep(THINK);
                            began = System.nanoTime();
                        } catch (AskException e) {
                            if (!retry) {
                                throw e;
                            }
                        }
                    }
                    return null;
                }));
            }
            try {
                Thread.sleep(CALM);
                longest.reset();
                disturbance.run();
            } finally {
                running.set(false);
            }
        }
        for (Future<?> caller : callers) {
            caller.get();
        }
        return longest.get() / 1e6;
    }

    @Override
    public void close() {
        hosts.forEach(ChildJvm::terminate);
        hosts.forEach(ChildJvm::awaitExit);
        system.close();
    }
}
