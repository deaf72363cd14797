/** Which shards this node owns, and how they move. */
@NullMarked
package dev.troupe.cluster.shard;

import org.jspecify.annotations.NullMarked;
