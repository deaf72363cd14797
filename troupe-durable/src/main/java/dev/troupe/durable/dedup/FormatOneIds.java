package dev.troupe.durable.dedup;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.durable.store.MessageIds;

/**
 * Finds what an undo sent before the store was migrated from format 1. In that format, an undo's message went under its
 * step's key. If the step's own message had that id already, the undo's got a mark at its end.
 */
public final class FormatOneIds {
    private static final String MARK = "\0".repeat(Address.MAX_LENGTH) + "undo";
    private static final int DIGEST_BYTES = 16; // later digests are longer

    private FormatOneIds() {}

    /** Returns whether the message may belong to a run that was open at the migration. */
    public static boolean appliesTo(MessageIds.Key key) {
        return StepKeys.FORMAT_1.equals(key.scope());
    }

    /** Returns the id under which format 1 stored an undo's message if the step's id was taken. */
    public static MessageIds.Key marked(Address at, MessageIds.Key key) {
        return key.withId(at, stepId(key.messageId()) + MARK);
    }

    static MessageIds.Key plain(Address at, MessageIds.Key key) {
        return key.withId(at, stepId(key.messageId()));
    }

    static boolean isMarked(MessageIds.Key key) {
        return key.messageId().endsWith(MARK);
    }

    static boolean isUndo(MessageIds.Key key) {
        return isMarked(key) || key.messageId().endsWith(StepKeys.UNDO_SUFFIX);
    }

    static boolean wasStoredThen(MessageIds.Seen seen) {
        return seen.digest().length == DIGEST_BYTES;
    }

    static String withoutMark(String id) {
        return withoutSuffix(id, MARK);
    }

    private static String stepId(String id) {
        return withoutSuffix(withoutMark(id), StepKeys.UNDO_SUFFIX);
    }

    private static String withoutSuffix(String id, String suffix) {
        return id.endsWith(suffix) ? id.substring(0, id.length() - suffix.length()) : id;
    }
}
