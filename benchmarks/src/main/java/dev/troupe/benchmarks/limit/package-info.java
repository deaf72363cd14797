/** Limits and followers, on two nodes that share one process and one PostgreSQL server. */
package dev.troupe.benchmarks.limit;
