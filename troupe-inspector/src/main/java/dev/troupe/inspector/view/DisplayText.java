package dev.troupe.inspector.view;

import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.metrics.ActorType;

/** Turns users' names and classes into text of a bounded length. */
final class DisplayText {
    private static final String POOL = "dev.troupe.core.cell.PoolTarget";
    static final int LINE = 2000;

    private DisplayText() {}

    static String clip(String text) {
        return clip(text, LINE);
    }

    static String clip(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length) + "…";
    }

    /** Returns a class's name without its package, or the name of an entity type. */
    static String type(Object classOrName) {
        if (!(classOrName instanceof Class<?> type)) {
            return classOrName.toString();
        } else if (type.isArray()) {
            return type.getSimpleName();
        }
        return shorten(ActorType.nameOf(type));
    }

    /** Returns the name of an exception's class without its package. */
    static String exception(Throwable exception) {
        return shorten(Redacted.typeOf(exception));
    }

    /** Drops the package from what looks like the name of a class. */
    static String shorten(String name) {
        return name.startsWith(POOL)
                ? "pool"
                : name.replaceFirst("^([a-z_]\\w*\\.)+(?=\\p{Lu})", "").replaceAll("\\$(?!\\d|Lambda)", ".");
    }
}
