/** What it costs to watch a system. */
package dev.troupe.benchmarks.telemetry;
