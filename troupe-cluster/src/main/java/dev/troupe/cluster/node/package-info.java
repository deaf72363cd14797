/** One node's life: joining, following the tables, names, and leaving. */
@NullMarked
package dev.troupe.cluster.node;

import org.jspecify.annotations.NullMarked;
