package dev.troupe.durable.codec;

import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The stored names of things that can occur in the same place, which must therefore differ. */
final class StoredNames {
    private static final Pattern VALID = Pattern.compile("[^@\\p{Cc}\\p{Cs}]{1,255}");
    private static final Pattern VERSIONED = Pattern.compile("([^@]+)(?:@([0-9]{1,10}))?");

    private final Map<String, String> owners = new HashMap<>();

    /** Returns the name, unless another owner has it. */
    String claim(String name, String owner) {
        String first = owners.putIfAbsent(name, owner);
        if (first != null) {
            throw new CodecException(first + " and " + owner + " are both stored as \"" + name
                    + "\"; give one of them another @StoredName or @StoredVersion");
        }
        return name;
    }

    static String of(Class<?> type) {
        return of(type, type.getSimpleName());
    }

    static String of(Field field) {
        return of(field, field.getName());
    }

    /** Returns the name with the version, as in {@code Deposited@2}. Version 1 is left out. */
    static String versioned(Class<?> type) {
        int version = version(type);
        return version == 1 ? of(type) : of(type) + "@" + version;
    }

    /** Returns whether a {@link #versioned} name from the input is that of an earlier version of a type. */
    static boolean isEarlierVersion(String key, Class<?> type) {
        Matcher parts = VERSIONED.matcher(key);
        return parts.matches()
                && parts.group(1).equals(of(type))
                && (parts.group(2) == null ? 1 : Long.parseLong(parts.group(2))) < version(type);
    }

    static int version(Class<?> type) {
        StoredVersion annotation = type.getAnnotation(StoredVersion.class);
        int version = annotation == null ? 1 : annotation.value();
        if (version < 1) {
            throw new CodecException("the @StoredVersion of " + type.getName() + " must be 1 or more");
        }
        return version;
    }

    private static String of(AnnotatedElement element, String sourceName) {
        StoredName annotation = element.getAnnotation(StoredName.class);
        String name = annotation == null ? sourceName : annotation.value();
        if (!VALID.matcher(name).matches()) {
            throw new CodecException("the stored name of " + element
                    + " must have 1 to 255 characters, with no @ and no control character");
        }
        return name;
    }
}
