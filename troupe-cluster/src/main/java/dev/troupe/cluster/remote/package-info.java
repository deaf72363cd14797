/** Mail between nodes: lanes, addresses and asks. */
@NullMarked
package dev.troupe.cluster.remote;

import org.jspecify.annotations.NullMarked;
