/** Durable actors. Numbers such as D1 refer to the guarantees in {@code docs/guarantees.md}. */
@NullMarked
package dev.troupe.durable;

import org.jspecify.annotations.NullMarked;
