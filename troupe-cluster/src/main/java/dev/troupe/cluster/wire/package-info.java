/** The packets that links carry. */
@NullMarked
package dev.troupe.cluster.wire;

import org.jspecify.annotations.NullMarked;
