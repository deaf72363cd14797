/** Getting back to work: loading an entity, snapshots, setting aside what kills the process, and {@code verify}. */
@NullMarked
package dev.troupe.durable.recovery;

import org.jspecify.annotations.NullMarked;
