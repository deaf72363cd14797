package dev.troupe.benchmarks.workflow;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.workflow.Workflow;

/** DBOS Transact, called in the way that costs it least: the run's method runs on its caller's thread. */
public final class DbosChain implements Chain {
    /** What DBOS makes a proxy of. */
    public interface Method {
        /** Returns the last step's number. */
        int chain(int steps);
    }

    /** What DBOS runs. */
    public record Steps(DBOS dbos) implements Method {
        @Override
        @Workflow(name = "chain")
        public int chain(int steps) {
            Link link = Link.FIRST;
            for (int i = 0; i < steps; i++) {
                link = dbos.runStep(link::next, "step-" + i);
            }
            return link.number();
        }
    }

    private final HikariDataSource pool = new HikariDataSource();
    private final DBOS dbos;
    private final Method method;

    DbosChain(String url, int connections) {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(connections);
        dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool));
        method = dbos.registerProxy(Method.class, new Steps(dbos));
        dbos.launch();
    }

    @Override
    public int run(String id, int steps) {
        try (var _ = new WorkflowOptions(id).setContext()) {
            return method.chain(steps);
        }
    }

    @Override
    public void close() {
        dbos.close();
        pool.close();
    }
}
