/** The suite that times each feature of the core, workloads of the Savina suite, and latency at a fixed rate. */
package dev.troupe.benchmarks.features;
