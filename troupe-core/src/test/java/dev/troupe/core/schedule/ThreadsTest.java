package dev.troupe.core.schedule;

import static dev.troupe.fixture.Waits.PATIENCE;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    private final Threads threads = new Threads("test");
    private final Thread closer = Thread.currentThread();
    private final AtomicInteger left = new AtomicInteger(20);

    private void relay() {
        eventually(() -> closer.getState() == Thread.State.TIMED_WAITING);
        if (left.decrementAndGet() > 0) {
            threads.virtual(this::relay).start();
        }
    }

    @Test
    void g10_closeWaitsForAThreadThatAnotherStartsAsItEnds() {
        threads.virtual(this::relay).start();

        threads.join(PATIENCE.toNanos());

        assertThat(left).hasValue(0);
    }
}
