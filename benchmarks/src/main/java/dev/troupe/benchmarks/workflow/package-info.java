/** Workflows, beside DBOS Transact. */
package dev.troupe.benchmarks.workflow;
