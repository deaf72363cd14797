package dev.troupe.workflow.history;

import static dev.troupe.durable.spi.StepKeys.SCOPE_LENGTH;

import org.jspecify.annotations.Nullable;

/**
 * The keys of a run's steps (W2): a token of 32 hex digits, a separator, and the call's position in six digits. All keys
 * have one length, so none is a prefix of another.
 *
 * <p>The first half of the token is the scope. A child has its parent's scope, so the one pin of a root run keeps the
 * message ids of all its descendants from expiring (D4).
 *
 * @param scoped false for the keys of 0.1.0, which have {@code -} for {@code _} and share one scope
 */
public record RunKeys(String token, boolean scoped) {
    private static final int TOKEN_LENGTH = 32;
    private static final int DIGITS = 6;

    /**
     * Returns fresh keys.
     *
     * @param random 32 random hex digits
     * @param parentKey for a child, the key of the call that started it
     */
    public static RunKeys create(String random, @Nullable String parentKey) {
        return parentKey == null
                ? new RunKeys(random, true)
                : new RunKeys(
                        parentKey.substring(0, SCOPE_LENGTH) + random.substring(SCOPE_LENGTH),
                        parentKey.charAt(TOKEN_LENGTH) == '_');
    }

    /** Returns the scope, if the keys have one. */
    public String scope() {
        return token.substring(0, SCOPE_LENGTH);
    }

    /** Returns the key of the call at a position. */
    public String key(int call) {
        String number = Integer.toString(call);
        return token + (scoped ? '_' : '-') + "0".repeat(DIGITS - number.length()) + number;
    }

    /** Returns the position of the call that has this key, or -1 if the key is another run's. */
    int position(String key) {
        return key.startsWith(token) ? Integer.parseInt(key, TOKEN_LENGTH + 1, key.length(), 10) : -1;
    }
}
