/** Runs projections: follows the journal's feed from a stored position, on one node at a time. */
package dev.troupe.durable.projection;
