/** What a turn or a tell stores, and the replies and tells that wait until it is stored (D1, D2). */
@NullMarked
package dev.troupe.durable.turn;

import org.jspecify.annotations.NullMarked;
