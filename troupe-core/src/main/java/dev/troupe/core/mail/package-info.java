/** How a message travels and ends: envelopes, asks, mailboxes, waits and dead letters. */
@NullMarked
package dev.troupe.core.mail;

import org.jspecify.annotations.NullMarked;
