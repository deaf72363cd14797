package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Echo;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.harness.Workload;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Blocking asks to one actor from outside the system. An operation is one ask. */
final class Asks {
    private Asks() {}

    static Workload fromThisThread(Engine engine, int count) {
        Ref<Echo> actor = Echo.spawn(engine);
        return () -> ask(actor, count);
    }

    static Workload fromVirtualThreads(Engine engine, int threads, int each) {
        Ref<Echo> actor = Echo.spawn(engine);
        ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor();
        Workload workload = () -> {
            long asks = 0;
            for (Future<Long> caller :
                    callers.invokeAll(Collections.<Callable<Long>>nCopies(threads, () -> ask(actor, each)))) {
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
