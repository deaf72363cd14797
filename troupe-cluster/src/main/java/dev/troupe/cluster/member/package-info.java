/** The member and shard tables, and views of them. */
@NullMarked
package dev.troupe.cluster.member;

import org.jspecify.annotations.NullMarked;
