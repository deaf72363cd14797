package dev.troupe.benchmarks.limit;

import static dev.troupe.benchmarks.harness.Target.figure;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.durable.Loads;
import dev.troupe.benchmarks.durable.PostgresSuite;
import dev.troupe.benchmarks.durable.Scratch;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Timing;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import dev.troupe.benchmarks.transaction.DbSchedulerJobs;
import dev.troupe.durable.Follower;
import dev.troupe.workflow.RunUpdate;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.lang.management.ManagementFactory;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/** Limits and followers on a scratch PostgreSQL server, with every commit synced. */
public final class LimitSuite extends PostgresSuite {
    private static final int JOBS_PER_CALLER = 8;
    private static final int WAITERS = 1_000_000;

    private interface Side {
        QueueNode open(String url, Consumer<String> handler) throws SQLException;
    }

    /** It has no limit across nodes, so its threads are the limit. */
    private record DbSchedulerNode(DbSchedulerJobs jobs) implements QueueNode {
        @Override
        public void enqueue(String id) {
            jobs.enqueue(id);
        }

        @Override
        public String unfinished() {
            return jobs.unfinished();
        }

        @Override
        public void close() {
            jobs.close();
        }
    }

    /** The time of a call of {@code publish}. Both nodes are in one process, and so share the clock. */
    private record Sent(long nanos) {}

    @Override
    public String name() {
        return "limits";
    }

    @Override
    public List<Row> rows() {
        List<Contender> queues = List.of(
                jobs("troupe", TroupeNode::new),
                jobs("dbos-10ms", (url, handler) -> new DbosNode(url, Duration.ofMillis(10), handler)),
                jobs("dbos-50ms", (url, handler) -> new DbosNode(url, Duration.ofMillis(50), handler)),
                jobs("db-scheduler-20", (url, handler) -> new DbSchedulerNode(new DbSchedulerJobs(url, 20, handler))),
                jobs("db-scheduler-40", (url, handler) -> new DbSchedulerNode(new DbSchedulerJobs(url, 40, handler))));
        return List.of(
                Row.of("limited", "One-step runs under a limit of 100, on two nodes", Unit.PER_SECOND, queues)
                        .targets(times(2), times(10))
                        .warmupTimes(8),
                Row.of(
                                "follower",
                                "From a publish to a follower on another node, p50",
                                Unit.MILLISECONDS,
                                List.of(new Contender.Once("troupe", LimitSuite::follower)))
                        .targets(figure(20), figure(5))
                        .warmupTimes(2),
                Row.of(
                                "waiters",
                                "A million steps put in line in a 512 MB heap",
                                Unit.PER_SECOND,
                                List.of(new Contender.Once("troupe", _ -> waiters())))
                        .jvm("-Xms512m", "-Xmx512m"));
    }

    /** A batch is enqueued through both nodes, and lasts until the end of every job is stored. */
    private static Contender jobs(String name, Side side) {
        return new Contender.Repeated(name, () -> {
            var scratch = new Scratch(true);
            var handled = new Semaphore(0);
            var ids = new AtomicLong();
            QueueNode first = side.open(scratch.url(), _ -> handled.release());
            QueueNode second = side.open(scratch.url(), _ -> handled.release());
            var connection = DriverManager.getConnection(scratch.url());
            var unfinished = connection.prepareStatement(first.unfinished());
            Workload batches = () -> {
                Loads.inParallel(Loads.CALLERS, caller -> {
                    for (int i = 0; i < JOBS_PER_CALLER; i++) {
                        (caller % 2 == 0 ? first : second).enqueue("job-" + ids.incrementAndGet());
                    }
                });
                handled.acquire(Loads.CALLERS * JOBS_PER_CALLER);
                while (unfinished.executeQuery().next()) {
                    LockSupport.parkNanos(1_000_000);
                }
                Loads.check(handled.availablePermits(), 0);
                return (long) Loads.CALLERS * JOBS_PER_CALLER;
            };
            return batches.closing(connection).closing(second).closing(first).closing(scratch);
        });
    }

    /** The step publishes at random moments, so the figure does not depend on the phase of any poll. */
    private static double follower(Timing timing) throws Exception {
        try (var scratch = new Scratch(true);
                var host = ActorSystem.create("host");
                var other = ActorSystem.create("other")) {
            Workflows.register(
                    TroupeNode.join(host, scratch.url()), "ticker", Long.class, Long.class, (flow, forNanos) -> {
                        flow.run(Step.of("publish", _ -> {
                                    long end = System.nanoTime() + forNanos;
                                    while (System.nanoTime() < end) {
                                        flow.publish(new Sent(System.nanoTime()));
                                        Thread.sleep(Duration.ofNanos(
                                                ThreadLocalRandom.current().nextLong(40_000_000)));
                                    }
                                })
                                .timeout(Duration.ofHours(1)));
                        return forNanos;
                    });
            var tickers = Workflows.client(TroupeNode.join(other, scratch.url()), "ticker", Long.class, Long.class);
            Follower<RunUpdate<Sent>> updates = tickers.start(
                            "one", timing.warmup().plus(timing.measure()).toNanos())
                    .follow(Sent.class, 0);
            var nanos = new Histogram(3);
            long warm = Long.MAX_VALUE;
            for (long offset = 1; updates.hasNext(); offset++) {
                var update = (RunUpdate.Value<Sent>) updates.next();
                Loads.check(update.offset(), offset);
                warm = Math.min(warm, update.value().nanos() + timing.warmup().toNanos());
                if (update.value().nanos() > warm) {
                    nanos.recordValue(System.nanoTime() - update.value().nanos());
                }
            }
            Loads.check(Long.signum(nanos.getTotalCount()), 1);
            return nanos.getValueAtPercentile(50) / 1e6;
        }
    }

    /** The steps that get a permit block, so all others stay in line. */
    private static double waiters() throws Exception {
        var gate = new CompletableFuture<Boolean>();
        try (var scratch = new Scratch(true);
                var node = new TroupeNode(scratch.url(), _ -> gate.join())) {
            double rate = Loads.rate(WAITERS, () -> {
                Loads.each(WAITERS + QueueNode.LIMIT, node::enqueue);
                while (node.limiter.status().waiting() < WAITERS) {
                    LockSupport.parkNanos(500_000_000);
                }
            });
            Loads.check(node.limiter.status().running(), QueueNode.LIMIT);
            System.gc();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            System.out.println("Heap in use with all in line: " + (used >> 20) + " MiB");
            gate.complete(true);
            return rate;
        }
    }
}
