package dev.troupe.durable.type;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An index of a type.
 *
 * @param key is user code, and gives null to leave an entity out
 */
public record IndexDefinition(String name, Function<Object, @Nullable String> key) {}
