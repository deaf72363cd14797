package dev.troupe.examples.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Clients that each write a new {@link Document} and then check an earlier one, over and over. */
final class DocumentTraffic implements AutoCloseable {
    private static final int CLIENTS = 4;
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int LARGEST_BYTES = (4 << 20) - 1024; // the limit of a value, less its record and its reply
    private static final int USUAL_BYTES = 512 << 10;
    private static final int LARGEST_EVERY = 25;

    private final Traffic traffic;
    private final Duration pause;
    private final Consumer<String> violations;
    private final AtomicInteger next = new AtomicInteger();
    private final List<Document.Spec> written = new CopyOnWriteArrayList<>();
    private final List<Thread> clients = new ArrayList<>();
    private volatile boolean finishing;

    DocumentTraffic(Traffic traffic, Intensity intensity, long seed, Consumer<String> violations) {
        this.traffic = traffic;
        this.pause = intensity.pause(PAUSE);
        this.violations = violations;
        for (int client = 0; client < CLIENTS; client++) {
            var random = new Random(seed + client);
            clients.add(Thread.startVirtualThread(() -> work(random)));
        }
    }

    private void work(Random random) {
        try {
            while (!finishing) {
                int number = next.getAndIncrement();
                var spec = new Document.Spec(
                        number, number % LARGEST_EVERY == 0 ? LARGEST_BYTES : random.nextInt(USUAL_BYTES));
                expectIntact("/documents/write", spec, random.nextInt(Fleet.NODES));
                written.add(spec);
                expectIntact(
                        "/documents/check", written.get(random.nextInt(written.size())), random.nextInt(Fleet.NODES));
                Thread.sleep(pause);
            }
        } catch (IOException | RuntimeException e) {
            violations.accept("A document got no answer: " + e);
        } catch (InterruptedException _) {
            // The run is over.
        }
    }

    private void expectIntact(String path, Document.Spec spec, int node) throws IOException, InterruptedException {
        var found = traffic.post(node, 1, path, spec, "unused").as(Document.Found.class);
        if (!found.equals(new Document.Found(1, true))) {
            violations.accept(spec + " was written once, but " + path + " found " + found);
        }
    }

    /** Writes no more, and then checks every document. */
    void finish() throws IOException, InterruptedException {
        finishing = true;
        for (Thread client : clients) {
            client.join();
        }
        for (Document.Spec spec : written) {
            expectIntact("/documents/check", spec, spec.number());
        }
    }

    int count() {
        return written.size();
    }

    long megabytes() {
        return written.stream().mapToLong(Document.Spec::bytes).sum() >> 20;
    }

    @Override
    public void close() {
        clients.forEach(Thread::interrupt);
    }
}
