package dev.troupe.core.spi.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Objects;

/** The rules for names, and for putting users' text into a path or a log line without changing its structure. */
public final class Paths {
    private static final int MAX_NAME_LENGTH = 255;
    private static final int MAX_QUOTED_LENGTH = 80;
    private static final String PUNCTUATION = "-_.:@+=~";

    private Paths() {}

    /** Returns the name of an actor, type or system, or throws if it is malformed. */
    public static String checkName(String name) {
        Objects.requireNonNull(name, "The name is null");
        boolean wellFormed = name.length() <= MAX_NAME_LENGTH;
        boolean onlyDots = true;
        for (int i = 0; wellFormed && i < name.length(); i += Character.charCount(name.codePointAt(i))) {
            int c = name.codePointAt(i);
            wellFormed = Character.isLetterOrDigit(c) || PUNCTUATION.indexOf(c) >= 0;
            onlyDots &= c == '.';
        }
        if (!wellFormed || onlyDots) {
            throw new IllegalArgumentException("The name " + quote(name) + " is malformed. Use 1 to " + MAX_NAME_LENGTH
                    + " letters, digits and " + PUNCTUATION + ", and not dots alone.");
        }
        return name;
    }

    /**
     * Returns any text as one segment of a path. Slashes, percent signs and invisible characters are percent-encoded.
     */
    public static String segment(String text) {
        var segment = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            if (c == '/' || c == '%' || isInvisible(c)) {
                segment.append(URLEncoder.encode(Character.toString(c), UTF_8));
            } else {
                segment.appendCodePoint(c);
            }
        });
        return segment.toString();
    }

    /** Returns the start of any text in quotes, on one line. */
    public static String quote(String text) {
        var quoted = new StringBuilder("\"");
        text.codePoints()
                .limit(MAX_QUOTED_LENGTH)
                .forEach(c -> quoted.append(isInvisible(c) ? "\\u%04x".formatted(c) : Character.toString(c)));
        return quoted.append(text.codePointCount(0, text.length()) > MAX_QUOTED_LENGTH ? "...\"" : "\"")
                .toString();
    }

    private static boolean isInvisible(int c) {
        return switch (Character.getType(c)) {
            case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }
}
