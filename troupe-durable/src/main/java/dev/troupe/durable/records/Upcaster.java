package dev.troupe.durable.records;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static method that turns an earlier form of a type into today's. Its one parameter is a record or an enum
 * with the earlier form's stored name, version and fields. It is declared in the record, enum or sealed interface that
 * it returns, and may be private.
 *
 * {@snippet :
 * @StoredVersion(2)
 * record Deposited(long cents) {
 *     @StoredName("Deposited")
 *     record V1(int dollars) {}
 *
 *     @Upcaster
 *     static Deposited from(V1 old) {
 *         return new Deposited(old.dollars() * 100L);
 *     }
 * }
 * }
 *
 * <p>It runs whenever an old value is read, on any thread, so it must be pure and must not block. If it throws or
 * returns null, the value does not decode: no event is skipped (<a href="{@docRoot}/index.html#D6">D6</a>).
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Upcaster {}
