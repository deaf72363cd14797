package dev.troupe.benchmarks.limit;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.StartWorkflowOptions;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Queue;
import dev.dbos.transact.workflow.Workflow;
import dev.troupe.benchmarks.durable.Loads;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;

/** A job is a workflow of one step, on a DBOS queue with a global concurrency. */
public final class DbosNode implements QueueNode {
    /** What DBOS makes a proxy of. */
    public interface Method {
        /** Handles one job. */
        void job(String id, String text);
    }

    /** What DBOS runs. */
    public record OneStep(DBOS dbos, Consumer<String> handler) implements Method {
        @Override
        @Workflow(name = "job")
        public void job(String id, String text) {
            dbos.runStep(() -> handler.accept(id), "handle");
        }
    }

    private final HikariDataSource pool = new HikariDataSource();
    private final Queue queue;
    private final DBOS dbos;
    private final Method method;

    DbosNode(String url, Duration pollEvery, Consumer<String> handler) {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(20);
        queue = new Queue("jobs").withConcurrency(LIMIT).withPollingInterval(pollEvery);
        dbos = new DBOS(DBOSConfig.defaults("bench")
                .withDataSource(pool)
                .withExecutorId(UUID.randomUUID().toString()));
        dbos.registerQueue(queue);
        method = dbos.registerProxy(Method.class, new OneStep(dbos, handler));
        dbos.launch();
    }

    @Override
    public void enqueue(String id) {
        dbos.startWorkflow(() -> method.job(id, Loads.TEXT), new StartWorkflowOptions(id).withQueue(queue));
    }

    @Override
    public String unfinished() {
        return "SELECT 1 FROM dbos.workflow_status WHERE status IN ('ENQUEUED', 'PENDING') LIMIT 1";
    }

    @Override
    public void close() {
        dbos.close();
        pool.close();
    }
}
