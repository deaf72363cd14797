package dev.troupe.durable.sql;

/** Keeps NUL, which PostgreSQL refuses, out of stored text. The escapes sort as the characters do. */
final class TextEscapes {
    private TextEscapes() {}

    static String escape(String text) {
        return text.replace("\1", "\1\3").replace("\0", "\1\2");
    }

    static String unescape(String stored) {
        return stored.indexOf('\1') < 0 ? stored : stored.replace("\1\2", "\0").replace("\1\3", "\1");
    }
}
