/** Runs durable actors as ordinary entities of the core. */
@NullMarked
package dev.troupe.durable.entity;

import org.jspecify.annotations.NullMarked;
