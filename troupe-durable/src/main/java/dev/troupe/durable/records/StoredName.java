package dev.troupe.durable.records;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The name under which a record, an enum, a record's field or an enum constant is stored and sent. Without it, that is
 * the simple name in the source. After a rename, put the old name here, and what was stored before still reads
 * (<a href="{@docRoot}/index.html#D6">D6</a>).
 *
 * {@snippet :
 * @StoredName("Deposited")
 * record Credited(@StoredName("amount") long cents) {}
 * }
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD})
public @interface StoredName {
    /** Returns the name: 1 to 255 characters, with no {@code @} and no control character. */
    String value();
}
