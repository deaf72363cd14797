package dev.troupe.benchmarks.transaction;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.durable.Loads;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.sql.Connection;
import java.util.function.Consumer;

/** A job is a run of one step. */
final class TroupeJobs implements Jobs {
    private final ActorSystem system = ActorSystem.create("bench");
    private final Durable durable;
    private final Workflows<String, String> jobs;

    TroupeJobs(String url, Consumer<String> handler) {
        durable = Durable.open(system, Store.postgres(url));
        jobs = Workflows.register(
                durable,
                "job",
                String.class,
                String.class,
                (flow, input) -> flow.run(Step.of("work", String.class, _ -> {
                    handler.accept(input.substring(Loads.TEXT.length()));
                    return "done";
                })));
    }

    @Override
    public void start(Connection transaction, String id) {
        var _ = durable.within(transaction, () -> jobs.start(id, Loads.TEXT + id));
    }

    @Override
    public String unfinished() {
        return "SELECT 1 FROM troupe_intake UNION ALL SELECT 1 FROM troupe_mail"
                + " UNION ALL SELECT 1 FROM troupe_run WHERE workflow = 'job' AND state = 'RUNNING' LIMIT 1";
    }

    @Override
    public void close() {
        system.close();
    }
}
