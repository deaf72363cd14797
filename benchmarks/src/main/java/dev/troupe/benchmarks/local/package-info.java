/** The suites that run in one process: the headline table, and the cost of very many actors. */
package dev.troupe.benchmarks.local;
