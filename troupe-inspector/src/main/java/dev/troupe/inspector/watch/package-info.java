/** Gathers what happens in a system, without sending any actor a message. */
@NullMarked
package dev.troupe.inspector.watch;

import org.jspecify.annotations.NullMarked;
