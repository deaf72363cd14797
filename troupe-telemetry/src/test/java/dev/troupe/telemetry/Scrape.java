package dev.troupe.telemetry;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.stream.Stream;

/** A Prometheus registry, read through the text that it serves. */
final class Scrape {
    final PrometheusMeterRegistry registry =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();

    /** Returns the lines of a metric that have all these labels, each written as {@code key=value}. */
    List<String> lines(String metric, String... labels) {
        return registry.scrape()
                .lines()
                .filter(line -> line.startsWith(metric + "{"))
                .filter(line ->
                        Stream.of(labels).allMatch(label -> line.contains(label.replaceFirst("=", "=\"") + '"')))
                .toList();
    }

    /** Returns the sum of those lines, or NaN if there is none. */
    double sum(String metric, String... labels) {
        return lines(metric, labels).stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElse(Double.NaN);
    }
}
