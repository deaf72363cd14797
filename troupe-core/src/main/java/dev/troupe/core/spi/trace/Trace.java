package dev.troupe.core.spi.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A W3C trace context (G9). Its text is made only when somebody asks for it.
 *
 * @param high the first half of the trace id
 * @param low the second half
 * @param span the span that caused the message, or 0
 * @param sampled whether that span is being recorded
 * @param state the {@code tracestate} header, which is ASCII and mostly empty
 */
public record Trace(long high, long low, long span, boolean sampled, String state) {
    /** The most characters of {@code tracestate} that travel. The standard asks for no more. */
    public static final int LONGEST_STATE = 512;

    private static final int SAMPLED = 1;
    private static final int HAS_STATE = 2;
    private static final Pattern ID = Pattern.compile("(?!0{32})\\p{XDigit}{32}");

    /** Version ff and a span of zeros are invalid, and only versions after 00 may have more fields. */
    private static final Pattern HEADER = Pattern.compile(
            "(?![fF]{2}|00.{54})\\p{XDigit}{2}-(\\p{XDigit}{32})-(?!0{16})(\\p{XDigit}{16})-(\\p{XDigit}{2})(-.*)?");

    /** Creates a trace with no state. */
    public Trace(long high, long low, long span, boolean sampled) {
        this(high, low, span, sampled, "");
    }

    /** Returns a new trace. */
    public static Trace random(RandomGenerator random) {
        return new Trace(random.nextLong(), random.nextLong() | 1, 0, false);
    }

    /** Reads a trace id or a {@code traceparent} header. Returns nothing if the text is neither. */
    public static Optional<Trace> parse(@Nullable String text) {
        String stripped = text == null ? "" : text.strip();
        Matcher header = HEADER.matcher(stripped);
        boolean whole = header.matches();
        String id = whole ? header.group(1) : stripped;
        if (!ID.matcher(id).matches()) {
            return Optional.empty();
        }
        return Optional.of(new Trace(
                HexFormat.fromHexDigitsToLong(id, 0, 16),
                HexFormat.fromHexDigitsToLong(id, 16, 32),
                whole ? HexFormat.fromHexDigitsToLong(header.group(2)) : 0,
                whole && (HexFormat.fromHexDigits(header.group(3)) & 1) != 0));
    }

    /** Reads what {@link #writeTo} wrote. */
    public static Trace read(ByteBuffer in) {
        long high = in.getLong();
        long low = in.getLong();
        long span = in.getLong();
        int flags = in.get();
        String state = "";
        if ((flags & HAS_STATE) != 0) {
            byte[] text = new byte[Short.toUnsignedInt(in.getShort())];
            in.get(text);
            state = new String(text, US_ASCII);
        }
        return new Trace(high, low, span, (flags & SAMPLED) != 0, state);
    }

    /** Returns how many bytes {@link #writeTo} takes. */
    public int size() {
        return 3 * Long.BYTES + 1 + (state.isEmpty() ? 0 : Short.BYTES + state.length());
    }

    /** Appends the form in which a trace is stored and sent, and returns the buffer. */
    public ByteBuffer writeTo(ByteBuffer out) {
        out.putLong(high).putLong(low).putLong(span);
        out.put((byte) ((sampled ? SAMPLED : 0) | (state.isEmpty() ? 0 : HAS_STATE)));
        return state.isEmpty() ? out : out.putShort((short) state.length()).put(state.getBytes(US_ASCII));
    }

    /** Returns the trace id as 32 lower-case hex digits. */
    public String id() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
