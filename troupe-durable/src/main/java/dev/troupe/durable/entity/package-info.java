/** One live entity: how it is loaded, how a turn runs and is submitted, and how it is deleted. Start at {@code Entity}. */
@NullMarked
package dev.troupe.durable.entity;

import org.jspecify.annotations.NullMarked;
