package dev.troupe.durable;

/**
 * An entity in an index.
 *
 * @param key what the index's function returned for the entity's state
 * @param id the entity's id
 */
public record IndexEntry(String key, String id) {}
