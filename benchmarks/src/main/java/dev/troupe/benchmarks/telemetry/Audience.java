package dev.troupe.benchmarks.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.inspector.Inspector;
import dev.troupe.telemetry.ActorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Once a second, scrapes a system's meters and asks its inspector for what an open page asks for. */
final class Audience implements AutoCloseable {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final URI overview;
    private final Future<?> looking;

    Audience(ActorSystem system) {
        ActorMetrics.attach(system, registry);
        overview = Inspector.start(system, 0).uri().resolve("api/overview");
        look();
        looking = clock.scheduleAtFixedRate(this::look, 250, 1000, TimeUnit.MILLISECONDS);
    }

    private void look() {
        registry.scrape();
        try (InputStream page = overview.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            page.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Throws if it has not really been watching. */
    @Override
    public void close() {
        try (clock) {
            if (!looking.cancel(false)) {
                throw new IllegalStateException("A look at the system failed", looking.exceptionNow());
            } else if (registry.get("troupe.messages.handled").functionCounters().stream()
                    .allMatch(handled -> handled.count() == 0)) {
                throw new IllegalStateException("No message was counted");
            }
        }
    }
}
