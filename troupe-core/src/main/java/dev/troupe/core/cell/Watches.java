package dev.troupe.core.cell;

import dev.troupe.core.spi.mail.DeferredEnvelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The actors that one instance watches. Turn owner only. */
final class Watches<T> {
    private final Cell<T> cell;
    private final Map<Target<?>, Watch> watches = new LinkedHashMap<>();

    Watches(Cell<T> cell) {
        this.cell = cell;
    }

    void watch(Target<?> other, Function<Optional<Throwable>, T> whenStopped) {
        var watch = new Watch(other, whenStopped);
        undo(watches.put(other, watch));
        watch.undo = other.watch(watch);
    }

    void unwatch(Target<?> other) {
        undo(watches.remove(other));
    }

    private void undo(@Nullable Watch watch) {
        if (watch != null) {
            watch.undo.run();
        }
    }

    void cancelAll() {
        watches.values().forEach(watch -> watch.undo.run());
        watches.clear();
    }

    boolean isEmpty() {
        return watches.isEmpty();
    }

    private final class Watch extends DeferredEnvelope implements Target.Watcher {
        private final Target<?> other;
        private final Function<Optional<Throwable>, T> whenStopped;
        private Runnable undo = () -> {};
        private @Nullable Throwable cause; // published by the mailbox

        Watch(Target<?> other, Function<Optional<Throwable>, T> whenStopped) {
            super(ThreadContext.current().traceIfAny());
            this.other = other;
            this.whenStopped = whenStopped;
        }

        @Override
        public void stopped(@Nullable Throwable crash) {
            cause = crash;
            deliverTo(cell);
        }

        @Override
        protected @Nullable Object arrive() {
            return watches.remove(other, this)
                    ? Objects.requireNonNull(
                            whenStopped.apply(Optional.ofNullable(cause)), "A watch's function returned null")
                    : null;
        }
    }
}
