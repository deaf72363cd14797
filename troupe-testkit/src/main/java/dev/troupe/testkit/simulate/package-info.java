/** The scheduler of a simulation: one thread runs at a time, and a seed picks it. */
@NullMarked
package dev.troupe.testkit.simulate;

import org.jspecify.annotations.NullMarked;
