package dev.troupe.durable.records;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a new field that an older release may skip. The mark is stored with the value, so a release that does not have
 * the field reads the rest of the record, and a rollback needs no pause. Without the mark, the older release refuses
 * the value and waits for a newer one.
 *
 * {@snippet :
 * record Invoiced(long cents, @Skippable String note) {}
 * }
 *
 * <p>Use it only where acting without the field is right: for a note, but not for a currency. An older release that
 * writes the value again, such as the state of a state actor, writes it without the field.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Skippable {}
