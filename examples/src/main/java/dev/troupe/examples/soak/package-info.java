/** The soak test: the order application on three nodes, under faults, for as long as you like. */
package dev.troupe.examples.soak;
