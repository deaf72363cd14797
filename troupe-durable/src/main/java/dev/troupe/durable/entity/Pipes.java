package dev.troupe.durable.entity;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The piped work of an entity's instance, by key. Turn owner only, but for {@link #isEmpty}, which is then a hint. */
final class Pipes {
    private @Nullable Map<String, Pipe<?>> running; // made on first use

    void begin(Pipe<?> pipe) {
        if (running == null) {
            running = new HashMap<>();
        }
        running.put(pipe.name, pipe);
    }

    /** Returns whether the pipe was still wanted. */
    boolean end(Pipe<?> pipe) {
        return running != null && running.remove(pipe.name, pipe);
    }

    void cancel(String key) {
        Pipe<?> pipe = running == null ? null : running.remove(key);
        if (pipe != null) {
            pipe.cancel();
        }
    }

    void cancelAll() {
        if (running != null) {
            running.values().forEach(Pipe::cancel);
            running = null;
        }
    }

    boolean isEmpty() {
        Map<String, Pipe<?>> now = running;
        return now == null || now.isEmpty();
    }
}
