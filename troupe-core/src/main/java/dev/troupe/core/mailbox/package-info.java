/** The bounded queue of one actor, and the senders that wait for room in it. */
@NullMarked
package dev.troupe.core.mailbox;

import org.jspecify.annotations.NullMarked;
