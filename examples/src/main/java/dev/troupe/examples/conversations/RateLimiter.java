package dev.troupe.examples.conversations;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Reply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

/** Lets so many calls begin in each period, first come first served. It keeps a caller waiting by keeping its reply. */
final class RateLimiter implements Actor<RateLimiter.Message> {
    sealed interface Message {}

    record Acquire(Reply<Void> permit) implements Message {}

    private record Refill() implements Message {}

    private final int calls;
    private final Duration period;
    private final Queue<Reply<Void>> waiting = new ArrayDeque<>();
    private int used;

    RateLimiter(int calls, Duration period) {
        this.calls = calls;
        this.period = period;
    }

    @Override
    @SuppressWarnings("NullAway") // an acknowledgement is a null
    public void receive(Context<Message> ctx, Message message) {
        switch (message) {
            case Acquire(var permit) -> waiting.add(permit);
            case Refill() -> used = 0;
        }
        while (used < calls && !waiting.isEmpty()) {
            Reply<Void> permit = waiting.remove();
            if (!permit.isDone()) { // a caller that was cancelled uses nothing up
                permit.send(null);
                if (used++ == 0) {
                    ctx.after("refill", period, new Refill());
                }
            }
        }
    }
}
