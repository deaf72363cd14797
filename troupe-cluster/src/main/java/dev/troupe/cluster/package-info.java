/** The same actors on many nodes, coordinated by PostgreSQL. Start at {@link dev.troupe.cluster.Cluster}. */
@NullMarked
package dev.troupe.cluster;

import org.jspecify.annotations.NullMarked;
