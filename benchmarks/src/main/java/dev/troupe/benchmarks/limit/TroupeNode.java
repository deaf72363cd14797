package dev.troupe.benchmarks.limit;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.durable.Loads;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;

/** A job is a run of one limited step. */
final class TroupeNode implements QueueNode {
    private final ActorSystem system = ActorSystem.create("bench");
    private final Workflows<String, String> jobs;
    final Limiter limiter;

    TroupeNode(String url, Consumer<String> handler) {
        Durable durable = join(system, url);
        limiter = Limiter.register(durable, Limit.named("jobs").concurrent(LIMIT));
        jobs = Workflows.register(durable, "job", String.class, String.class, (flow, _) -> {
            String id = flow.id();
            flow.run(Step.of("handle", _ -> handler.accept(id))
                    .timeout(Duration.ofHours(1))
                    .limit(limiter));
            return "";
        });
    }

    static Durable join(ActorSystem system, String url) {
        return Cluster.join(system, Store.postgres(url), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .durable();
    }

    @Override
    public void enqueue(String id) {
        jobs.start(id, Loads.TEXT);
    }

    @Override
    public String unfinished() {
        return "SELECT 1 FROM troupe_run WHERE workflow = 'job' AND state = 'RUNNING' LIMIT 1";
    }

    @Override
    public void close() {
        system.close();
    }
}
