/** Marks for the build's checks. */
@NullMarked
package dev.troupe.core.annotation;

import org.jspecify.annotations.NullMarked;
