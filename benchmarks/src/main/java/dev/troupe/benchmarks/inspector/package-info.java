/** How quickly the inspector answers. */
package dev.troupe.benchmarks.inspector;
