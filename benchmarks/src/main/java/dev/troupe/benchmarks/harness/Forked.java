package dev.troupe.benchmarks.harness;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The one JMH benchmark: inside a fork, it finds the contender that its parameters name, and runs it. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.SECONDS)
public class Forked {
    @Param("")
    public String suite = "";

    @Param("")
    public String row = "";

    @Param("")
    public String contender = "";

    @Param("0")
    public int warmupMillis;

    @Param("0")
    public int measureMillis;

    private @Nullable Workload workload;

    /** Counts operations, which JMH turns into a rate. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.OPERATIONS)
    public static class Rate {
        public long figure;
    }

    /** Carries a probe's figure out of the fork. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Reading {
        public double figure;
    }

    @Setup(Level.Trial)
    public void setUp() throws Exception {
        if (find() instanceof Contender.Repeated repeated) {
            workload = repeated.setUp().call();
        }
    }

    @TearDown(Level.Trial)
    public void tearDown() throws Exception {
        if (workload != null) {
            workload.close();
        }
    }

    @Benchmark
    @BenchmarkMode(Mode.Throughput)
    public void repeated(Rate rate) throws Exception {
        rate.figure += Objects.requireNonNull(workload).batch();
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    public void once(Reading reading) throws Exception {
        var timing = new Timing(Duration.ofMillis(warmupMillis), Duration.ofMillis(measureMillis));
        reading.figure = ((Contender.Once) find()).probe().measure(timing);
    }

    private Contender find() throws ReflectiveOperationException {
        return Class.forName(suite).asSubclass(Suite.class).getConstructor().newInstance().rows().stream()
                .filter(it -> it.name().equals(row))
                .flatMap(it -> it.contenders().stream())
                .filter(it -> it.name().equals(contender))
                .findFirst()
                .orElseThrow();
    }
}
