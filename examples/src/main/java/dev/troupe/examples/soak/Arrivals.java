package dev.troupe.examples.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Open-loop load: clients arrive at a steady rate, each on a thread of its own, however slowly they are answered. */
final class Arrivals implements AutoCloseable {
    private static final int MOST_WAITING = 2000;
    private static final int FEW_WAITING = 40;
    private static final Duration LOOK = Duration.ofMillis(100);

    /** What one client does. It throws if it gets no answer. */
    interface Client {
        void run() throws IOException, InterruptedException;
    }

    private final String name;
    private final IntFunction<Client> numbered;
    private final Consumer<String> violations;
    private final ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor();
    private final Semaphore room = new Semaphore(MOST_WAITING);
    private final AtomicInteger count = new AtomicInteger();
    private final Thread pacer;

    /** Starts the arrivals. The function makes the client with a number, from 0. */
    Arrivals(String name, Duration pause, IntFunction<Client> numbered, Consumer<String> violations) {
        this.name = name;
        this.numbered = numbered;
        this.violations = violations;
        pacer = Thread.ofPlatform().daemon().start(() -> {
            try {
                while (!clients.isShutdown()) {
                    Thread.sleep(pause);
                    arrive(1);
                }
            } catch (InterruptedException | RejectedExecutionException _) {
                // The run is over.
            }
        });
    }

    /** Lets so many clients arrive at once. */
    void arrive(int more) throws InterruptedException {
        for (int i = 0; i < more; i++) {
            room.acquire();
            int n = count.getAndIncrement();
            Client client = numbered.apply(n);
            clients.execute(() -> {
                try {
                    client.run();
                } catch (IOException | RuntimeException e) {
                    violations.accept(name + " " + n + " got no answer: " + e);
                } catch (InterruptedException _) {
                    // The run is over.
                } finally {
                    room.release();
                }
            });
        }
    }

    /** Blocks until nearly all clients so far have had their answer. */
    void catchUp() throws InterruptedException {
        long start = System.nanoTime();
        while (room.availablePermits() < MOST_WAITING - FEW_WAITING
                && System.nanoTime() - start < Traffic.PATIENCE.toNanos()) {
            Thread.sleep(LOOK);
        }
    }

    /** Takes no more clients, and blocks until all have had their answer or have given up. */
    void finish() throws InterruptedException {
        pacer.interrupt();
        pacer.join();
        clients.close();
    }

    int count() {
        return count.get();
    }

    @Override
    public void close() {
        pacer.interrupt();
        clients.shutdownNow();
    }
}
