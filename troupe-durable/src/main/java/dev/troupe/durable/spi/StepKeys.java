package dev.troupe.durable.spi;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the message ids that hold a workflow step's key for as long as the run can send them again (D4).
 *
 * <p>A key is 32 hexadecimal digits, an underscore and 6 decimal digits. Its first 16 digits are its <i>scope</i>, which a
 * run shares with its children. An id that holds a key does not expire while its scope is pinned:
 * listed in the view {@code troupe_id_pin}, which the workflow module points at its open runs.
 * Runs of format 1 have a
 * hyphen in place of the underscore, and their keys, like all ids stored in that format, have the scope {@link #FORMAT_1}.
 */
public final class StepKeys {
    /** How long every key is. */
    public static final int LENGTH = 39;

    /** How many characters at the start of a key are its scope. */
    public static final int SCOPE_LENGTH = 16;

    /** What follows a step's key in the key of its undo. */
    public static final String UNDO_SUFFIX = ":undo";

    /** The scope of all that format 1 stored or began. */
    public static final String FORMAT_1 = "format-1";

    private static final Pattern KEY = Pattern.compile("([0-9a-f]{16})[0-9a-f]{16}([-_])[0-9]{6}");

    private StepKeys() {}

    /** Returns the scope of the first key in a message id, or null if it holds none. */
    public static @Nullable String scopeIn(String messageId) {
        if (messageId.length() < LENGTH) {
            return null;
        }
        Matcher key = KEY.matcher(messageId);
        return !key.find() ? null : key.group(2).equals("-") ? FORMAT_1 : key.group(1);
    }
}
