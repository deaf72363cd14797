/** The tables, one class each: their rows, their changes and their queries. See {@code docs/storage.md}. */
@NullMarked
package dev.troupe.durable.store;

import org.jspecify.annotations.NullMarked;
