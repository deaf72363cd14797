package dev.troupe.examples.console;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes numbered calls from many threads. */
public final class Callers {
    /** One call. */
    @FunctionalInterface
    public interface Call {
        /** Makes call number {@code n}. */
        void make(int n) throws Exception;
    }

    private Callers() {}

    /** Makes calls 0 to {@code count - 1}, so many at a time. It blocks until all are done, or one has thrown. */
    public static void run(int atOnce, int count, Call call) throws InterruptedException, ExecutionException {
        var next = new AtomicInteger();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var ended = new ExecutorCompletionService<Boolean>(threads);
            try {
                for (int i = 0; i < atOnce; i++) {
                    var _ = ended.submit(() -> {
                        for (int n; (n = next.getAndIncrement()) < count; ) {
                            call.make(n);
                        }
                        return true;
                    });
                }
                for (int i = 0; i < atOnce; i++) {
                    ended.take().get();
                }
            } finally {
                next.set(count);
                threads.shutdownNow();
            }
        }
    }
}
