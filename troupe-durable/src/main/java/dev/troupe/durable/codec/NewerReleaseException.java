package dev.troupe.durable.codec;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A well-formed value that has a field, a subtype, a constant or a version which this release of the application does
 * not know. It is not damaged, so it must be kept for a release that can read it (C5).
 */
public final class NewerReleaseException extends CodecException {
    /** Creates the exception. */
    public NewerReleaseException(String message) {
        this(message, null, false);
    }

    private NewerReleaseException(String message, @Nullable Throwable cause, boolean namesField) {
        super(message, cause, namesField);
    }

    /** Describes something unknown, and what to do if it is not new but was renamed or removed. */
    static NewerReleaseException unknown(String what) {
        return new NewerReleaseException(what + ", so a newer release wrote the value; if it was renamed instead,"
                + " give it @StoredName, and if it was removed add an @Upcaster");
    }

    /** Returns whether a failure is this exception, or has one among its causes. */
    public static boolean isCauseOf(@Nullable Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable next = failure; next != null && seen.add(next); next = next.getCause()) {
            if (next instanceof NewerReleaseException) {
                return true;
            }
        }
        return false;
    }

    @Override
    CodecException reworded(String message, boolean namesField) {
        return new NewerReleaseException(message, getCause(), namesField);
    }
}
