package dev.troupe.durable.delivery;

import dev.troupe.core.spi.ExceptionDescription;
import dev.troupe.durable.StoreException;

/** Words a failure for a dead letter, an ask or the log. */
public final class FailureText {
    private FailureText() {}

    /** Returns the text, also if the exception's own methods throw. */
    public static String of(Throwable cause) {
        return cause instanceof StoreException
                ? String.valueOf(cause.getMessage())
                : ExceptionDescription.of(cause).chain().getFirst().text();
    }
}
