/** Links between nodes: TLS, frames, resending and bounds. */
@NullMarked
package dev.troupe.cluster.net;

import org.jspecify.annotations.NullMarked;
