/** Durable actors, beside Pekko Persistence JDBC on PostgreSQL and beside plain inserts on SQLite. */
package dev.troupe.benchmarks.durable;
