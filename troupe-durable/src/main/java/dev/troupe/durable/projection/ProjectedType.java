package dev.troupe.durable.projection;

import dev.troupe.durable.codec.Codec;

/**
 * The entity type that a projection reads.
 *
 * @param latestOnly whether only an entity's latest journal row is kept, as for a state actor
 */
public record ProjectedType(String name, Codec<Object> events, boolean latestOnly) {}
