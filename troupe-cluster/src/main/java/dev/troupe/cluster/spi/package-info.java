/** What sibling modules may use of the cluster: the test kit its network in memory, and the inspector its status. It is no API for applications. */
@NullMarked
package dev.troupe.cluster.spi;

import org.jspecify.annotations.NullMarked;
