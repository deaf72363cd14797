package dev.troupe.durable.spi;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Sql;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the message ids that hold a workflow step's key for as long as the run can send them again (D4).
 *
 * <p>A key is 32 hexadecimal digits, an underscore and 6 decimal digits. Its first 16 digits are its <i>scope</i>, which a
 * run shares with its children. An id that holds a key does not expire while its scope is pinned. Runs of format 1 have a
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

    private static final Sql PIN = new Sql(
            "scope text, holder text",
            "INSERT INTO troupe_id_pin SELECT :scope, :holder {rows} WHERE true ON CONFLICT DO NOTHING");
    private static final Sql UNPIN = new Sql(
            "scope text, holder text", "DELETE FROM troupe_id_pin {rows} WHERE scope = :scope AND holder = :holder");

    private StepKeys() {}

    /** Returns the scope of the first key in a message id, or null if it holds none. */
    public static @Nullable String scopeIn(String messageId) {
        if (messageId.length() < LENGTH) {
            return null;
        }
        Matcher key = KEY.matcher(messageId);
        return !key.find() ? null : key.group(2).equals("-") ? FORMAT_1 : key.group(1);
    }

    /** Keeps the ids of a scope until each of its holders has called {@link #unpin}. */
    public static Changes.Change pin(String scope, String holder) {
        return Changes.Change.keyed(List.of(PIN, scope, holder), PIN, scope, holder);
    }

    /** Takes back a {@link #pin}, if there is one. */
    public static Changes.Change unpin(String scope, String holder) {
        return Changes.Change.keyed(List.of(PIN, scope, holder), UNPIN, scope, holder);
    }
}
