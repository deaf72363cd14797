package dev.troupe.examples.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.examples.Demos;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ClusterDemoTest {
    private final StringWriter out = new StringWriter();

    /** C3, D4. */
    @Test
    void everyAccountAddsUpAfterTheKill() {
        int exit = Demos.run(new PrintWriter(out, true), "cluster", "--lease=3", "--payments=500");

        assertThat(out.toString()).contains("kill -9 node-b", "Its shards have moved", "1,000 of 1,000 accounts");
        assertThat(exit).isZero();
    }
}
