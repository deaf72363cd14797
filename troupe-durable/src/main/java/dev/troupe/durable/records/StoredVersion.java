package dev.troupe.durable.records;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The version under which a record or an enum is stored and sent. Without it, that is 1. Raise it when a field goes, or
 * changes its type or meaning. Values of another version are then read only through an {@link Upcaster}
 * (<a href="{@docRoot}/index.html#D6">D6</a>).
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface StoredVersion {
    /** Returns the version, which is 1 or more. */
    int value();
}
