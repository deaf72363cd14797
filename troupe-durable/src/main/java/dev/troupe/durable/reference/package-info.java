/** How stored messages hold replies and plain actors' addresses when there is no cluster. */
@NullMarked
package dev.troupe.durable.reference;

import org.jspecify.annotations.NullMarked;
