package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.harness.Timing;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What actors cost while they do nothing. Each holds one {@code long}, and has handled one message. */
final class Idle {
    private Idle() {}

    static double bytesPerActor(Setup setup, int actors) throws InterruptedException {
        try (Engine engine = setup.start()) {
            engine.spawnBare(1000);
            long before = liveBytes();
            engine.spawnBare(actors);
            return (double) (liveBytes() - before) / actors;
        }
    }

    /** Counts the Java threads, whose clocks are exact. The process's own clock ticks too coarsely for this. */
    static double cpuPercent(Setup setup, Timing timing) throws InterruptedException {
        try (Engine engine = setup.start()) {
            engine.spawnBare(1000);
            cpuNanosOfOtherThreads();
            Thread.sleep(timing.warmup());
            Map<Long, Long> before = cpuNanosOfOtherThreads();
            long start = System.nanoTime();
            Thread.sleep(timing.measure());
            long used = cpuNanosOfOtherThreads().entrySet().stream()
                    .mapToLong(thread -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
                    .sum();
            return 100.0 * used / (System.nanoTime() - start);
        }
    }

    private static long liveBytes() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    private static Map<Long, Long> cpuNanosOfOtherThreads() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return LongStream.of(threads.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().threadId())
                .boxed()
                .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
    }
}
