package dev.troupe.benchmarks.harness;

import java.time.Duration;

/** How long the user asked each fork to warm up and to measure. */
public record Timing(Duration warmup, Duration measure) {}
