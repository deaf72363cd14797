package dev.troupe.spring;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names a property in the error that its value causes. Troupe's builders do the checking, so that it is written once.
 * Boot's own exception for this is not used, since its report prints the value, which may hold a password.
 */
record Property(String name) {
    /** Passes a value to a builder's method, if there is a value. */
    <V> void apply(@Nullable V value, Consumer<V> setting) {
        if (value != null) {
            use(() -> {
                setting.accept(value);
                return value;
            });
        }
    }

    /** Runs something that can fail only because of this property. */
    <R> R use(Supplier<R> work) {
        try {
            return work.get();
        } catch (IllegalArgumentException e) {
            throw invalid(e);
        }
    }

    /** Refuses a value that would have no effect. */
    void forbid(@Nullable Object value, String why) {
        if (value != null) {
            throw invalid(why);
        }
    }

    IllegalArgumentException invalid(String why) {
        return new IllegalArgumentException("Bad property " + name + ": " + why);
    }

    IllegalArgumentException invalid(RuntimeException cause) {
        var invalid = invalid(String.valueOf(cause.getMessage()));
        invalid.addSuppressed(cause); // not as the cause, since Boot and its readers go straight to the deepest one
        return invalid;
    }
}
