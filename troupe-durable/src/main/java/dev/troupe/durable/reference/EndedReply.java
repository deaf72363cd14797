package dev.troupe.durable.reference;

import dev.troupe.Reply;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A reply whose asker has gone. No two are equal, so that a set of them can be read. */
public final class EndedReply implements Reply<@Nullable Object> {
    /** Creates one. */
    public EndedReply() {}

    @Override
    public void send(@Nullable Object value) {}

    @Override
    public void fail(Throwable cause) {}

    @Override
    public boolean isDone() {
        return true;
    }

    @Override
    public Duration timeLeft() {
        return Duration.ZERO;
    }
}
