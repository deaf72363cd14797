package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Echo;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Blocking asks from outside the system. An operation is one ask. */
final class Asks {
    private Asks() {}

    static Workload fromThisThread(Engine engine, int count) {
        Ref<Echo> actor = Echo.spawn(engine);
        return () -> ask(actor, count);
    }

    static Workload fromVirtualThreads(Engine engine, int threads, int each) {
        List<Callable<Long>> askers = Stream.generate(() -> Echo.spawn(engine))
                .limit(threads)
                .<Callable<Long>>map(actor -> () -> ask(actor, each))
                .toList();
        ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor();
        Workload workload = () -> {
            long asks = 0;
            for (Future<Long> caller : callers.invokeAll(askers)) {
                asks += caller.get();
            }
            return asks;
        };
        return workload.closing(callers);
    }

    private static long ask(Ref<Echo> actor, int count) {
        for (int i = 0; i < count; i++) {
            Echo.ask(actor, i);
        }
        return count;
    }
}
