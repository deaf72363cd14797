package dev.troupe.inspector.watch;

import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * The start of a sampled message's {@code toString()}. Printing is too slow for the actor's thread, and keeping thousands
 * of messages would fill the heap. So the message is held softly until the recording's next tick, which prints it or
 * lets it go. Any thread may call it; two that race both print the message.
 */
public final class MessageText {
    private static final int LENGTH = 300;

    private final SoftReference<Object> message;
    private volatile @Nullable String text;

    MessageText(Object message) {
        this.message = new SoftReference<>(message);
    }

    /** Returns the text, and lets the message go. */
    public String get() {
        Object held = message.get();
        if (held != null) {
            text = print(held, LENGTH);
            message.clear();
        }
        String printed = text;
        return printed == null ? "(not kept)" : printed;
    }

    void drop() {
        message.clear();
    }

    /** Returns the start of a value's text. That runs user code, which may throw or recurse without end. */
    public static String print(Object value, int length) {
        try {
            String whole = String.valueOf(value.toString());
            return whole.length() <= length ? whole : whole.substring(0, length) + "…";
        } catch (Throwable unprintable) {
            return "(a " + value.getClass().getName() + " that cannot be printed)";
        }
    }
}
