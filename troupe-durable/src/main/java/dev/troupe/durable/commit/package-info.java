/** The threads that talk to the store: the one writer, the reader and the lease. */
@NullMarked
package dev.troupe.durable.commit;

import org.jspecify.annotations.NullMarked;
