/** Counts and sampled timings by type of actor. Start at {@link dev.troupe.core.spi.metrics.Meter}. */
@NullMarked
package dev.troupe.core.spi.metrics;

import org.jspecify.annotations.NullMarked;
