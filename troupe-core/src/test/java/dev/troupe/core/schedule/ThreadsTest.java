package dev.troupe.core.schedule;

import static dev.troupe.fixture.Waits.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    private static final int RELAYS = 1000;
    private static final int THREADS_PER_RELAY = 200;

    private final Threads threads = new Threads("test", Stripes.ONE);
    private final AtomicInteger left = new AtomicInteger();

    private void relay() {
        if (left.decrementAndGet() > 0) {
            threads.virtual(this::relay).start();
        }
    }

    /** Each thread is so brief that now and then it starts or hands over just as the closer looks. */
    @Test
    void g10_closeWaitsForAThreadThatAnotherStartsAsItEnds() {
        for (int i = 0; i < RELAYS; i++) {
            left.set(THREADS_PER_RELAY);
            threads.virtual(this::relay).start();

            threads.join(PATIENCE.toNanos());

            assertThat(left).hasValue(0);
        }
    }
}
