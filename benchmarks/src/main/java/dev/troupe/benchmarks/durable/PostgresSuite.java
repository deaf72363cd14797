package dev.troupe.benchmarks.durable;

import dev.troupe.benchmarks.harness.Suite;
import java.util.List;

/** A suite whose rows run on the same PostgreSQL set-up as those of the durable suite. */
public abstract class PostgresSuite implements Suite {
    private final Suite server = new DurableSuite.OnPostgres();

    @Override
    public List<String> start() throws Exception {
        return server.start();
    }

    @Override
    public void stop() throws Exception {
        server.stop();
    }
}
