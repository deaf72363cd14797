/** The node's memory budget (D9), and each entity's account in it. */
@NullMarked
package dev.troupe.durable.memory;

import org.jspecify.annotations.NullMarked;
