/** The actor itself: its turns, its life and its family. */
@NullMarked
package dev.troupe.core.cell;

import org.jspecify.annotations.NullMarked;
