package dev.troupe.core.mail;

import java.util.HexFormat;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A W3C trace context (G9). Its text is made only when somebody asks for it.
 *
 * @param high the first half of the trace id
 * @param low the second half
 * @param span the span that caused the message, or 0
 * @param sampled whether that span is being recorded
 */
public record Trace(long high, long low, long span, boolean sampled) {
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{32}");
    private static final Pattern HEADER =
            Pattern.compile("(?!ff)\\p{XDigit}{2}-(\\p{XDigit}{32})-(\\p{XDigit}{16})-(\\p{XDigit}{2})(-.*)?");

    /** Returns a new trace. */
    public static Trace random(RandomGenerator random) {
        return new Trace(random.nextLong(), random.nextLong() | 1, 0, false);
    }

    /** Reads a trace id or a {@code traceparent} header. */
    public static Trace parse(String text) {
        Matcher header = HEADER.matcher(Objects.requireNonNull(text, "The trace id is null"));
        boolean whole = header.matches();
        String id = whole ? header.group(1) : text;
        if (!ID.matcher(id).matches() || id.chars().allMatch(digit -> digit == '0')) {
            throw new IllegalArgumentException("A trace must be 32 hex digits, not all zero, or a W3C traceparent"
                    + " header, but got " + Paths.quote(text));
        }
        return new Trace(
                HexFormat.fromHexDigitsToLong(id, 0, 16),
                HexFormat.fromHexDigitsToLong(id, 16, 32),
                whole ? HexFormat.fromHexDigitsToLong(header.group(2)) : 0,
                whole && (HexFormat.fromHexDigits(header.group(3)) & 1) != 0);
    }

    /** Returns the trace id as 32 lower-case hex digits. */
    public String id() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
