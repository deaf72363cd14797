/** Message ids and stored replies: how a repeated message takes effect once, and gets the first reply (D4). */
@NullMarked
package dev.troupe.durable.dedup;

import org.jspecify.annotations.NullMarked;
