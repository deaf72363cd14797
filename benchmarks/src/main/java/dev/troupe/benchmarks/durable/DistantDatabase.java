package dev.troupe.benchmarks.durable;

import dev.troupe.benchmarks.harness.Timing;
import dev.troupe.fixtures.TcpProxy;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.IntConsumer;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** An empty PostgreSQL database behind a proxy that adds 5 ms to each round trip. */
public final class DistantDatabase implements AutoCloseable {
    private static final int PINGS = 41;

    final Scratch scratch = new Scratch(true);
    final TcpProxy proxy = TcpProxy.to(scratch.url()).delay(Duration.ofMillis(5));

    public DistantDatabase() throws IOException, SQLException {}

    public String url() {
        return proxy.reroute(scratch.url());
    }

    /**
     * Has callers make one call after another, and returns the median call as a multiple of the median {@code SELECT 1}. The
     * warm-up has {@link Loads#CALLERS} callers, since one alone makes too few calls for the JIT compiler.
     */
    public double roundTrips(int callers, Timing timing, IntConsumer call) throws SQLException {
        var pings = new Histogram(3);
        try (var connection = DriverManager.getConnection(url());
                var select = connection.prepareStatement("SELECT 1")) {
            for (int i = 0; i < PINGS; i++) {
                long start = System.nanoTime();
                select.execute();
                pings.recordValue(System.nanoTime() - start);
            }
        }
        var _ = medianNanos(Loads.CALLERS, timing.warmup(), call);
        return (double) medianNanos(callers, timing.measure(), call) / pings.getValueAtPercentile(50);
    }

    private static long medianNanos(int callers, Duration duration, IntConsumer call) {
        var calls = new ConcurrentHistogram(3);
        long end = System.nanoTime() + duration.toNanos();
        Loads.inParallel(callers, caller -> {
            do {
                long start = System.nanoTime();
                call.accept(caller);
                calls.recordValue(System.nanoTime() - start);
            } while (System.nanoTime() < end);
        });
        return calls.getValueAtPercentile(50);
    }

    @Override
    public void close() throws IOException, SQLException {
        proxy.close();
        scratch.close();
    }
}
