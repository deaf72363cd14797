package dev.troupe.lincheck;

import dev.troupe.core.spi.mail.Ask;
import java.util.concurrent.atomic.AtomicInteger;

/** The shipped ask, which counts how often it tells of its end. */
final class CountedAsk extends Ask<Integer> {
    final AtomicInteger ends = new AtomicInteger();

    CountedAsk() {
        super(null);
    }

    @Override
    protected void ended() {
        ends.incrementAndGet();
    }
}
