/**
 * Brings stored mail and due timers to their entities, once each, and in order with asks (G2).
 *
 * <p><b>The ordering rule.</b> A sender's tell is stored, and its later ask is not, so the ask could overtake the tell.
 * Three things prevent that:
 *
 * <ol>
 *   <li>Each envelope gets a <i>horizon</i> as it is queued: the highest commit that this node has heard of.
 *   <li>A commit's mail is made known to its receiver before the tell returns or the turn's replies leave. {@link
 *       dev.troupe.durable.delivery.WakeUps} puts either a copy of the message or a wake-up into the mailbox.
 *   <li>Before an envelope runs, {@link dev.troupe.durable.delivery.Inbox} loads and runs the messages that were committed
 *       up to its horizon and have no copy in the mailbox.
 * </ol>
 *
 * <p>A wake-up can be lost with its node, so {@link dev.troupe.durable.delivery.BacklogScanner} also lists the store.
 */
@NullMarked
package dev.troupe.durable.delivery;

import org.jspecify.annotations.NullMarked;
