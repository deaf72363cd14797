/**
 * What all suites share. A {@link dev.troupe.benchmarks.harness.Suite} lists rows, and a row has Troupe and its peers as
 * contenders. Each contender runs in JMH forks of its own, and the table shows the medians.
 */
package dev.troupe.benchmarks.harness;
