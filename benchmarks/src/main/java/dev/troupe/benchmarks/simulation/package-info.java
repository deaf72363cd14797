/** How fast the test kit simulates. */
package dev.troupe.benchmarks.simulation;
