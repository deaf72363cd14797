/** Puts one node together: its threads, its types, the room in memory, and closing. Start at {@code DurableRuntime}. */
@NullMarked
package dev.troupe.durable.runtime;

import org.jspecify.annotations.NullMarked;
