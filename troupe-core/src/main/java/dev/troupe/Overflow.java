package dev.troupe;

/** What a sender meets at a full mailbox (<a href="{@docRoot}/index.html#G5">G5</a>). */
public enum Overflow {
    /** The sender waits for room. */
    WAIT,
    /** The message is a dead letter: {@code tell} returns false, and {@code ask} fails with {@code MAILBOX_FULL}. */
    REJECT
}
