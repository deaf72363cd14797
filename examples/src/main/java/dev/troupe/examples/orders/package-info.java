/**
 * A shop whose orders take all of their effects or none, behind an HTTP API. Start reading at {@link
 * dev.troupe.examples.orders.Checkout}.
 */
package dev.troupe.examples.orders;
