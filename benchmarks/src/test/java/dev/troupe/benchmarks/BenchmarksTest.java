package dev.troupe.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BenchmarksTest {
    @Test
    void runsARowOnBothSidesInForks() {
        assertThat(Benchmarks.run("ask", "--peer=pekko-t5", "-f1", "-w1", "-m1"))
                .isZero();
    }

    @Test
    void refusesBadArguments() {
        assertThat(Benchmarks.run("no-such-row")).isEqualTo(2);
        assertThat(Benchmarks.run("ask", "--peer=no-such-peer")).isEqualTo(2);
        assertThat(Benchmarks.run("ask", "--forks=0")).isEqualTo(2);
    }
}
