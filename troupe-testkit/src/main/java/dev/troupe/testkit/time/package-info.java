/** Time that a test moves, and knowing when the actors have come to rest. */
@NullMarked
package dev.troupe.testkit.time;

import org.jspecify.annotations.NullMarked;
