/** The actor runtime's public API. Numbers such as G4 refer to the guarantees in {@code docs/guarantees.md}. */
@NullMarked
package dev.troupe;

import org.jspecify.annotations.NullMarked;
