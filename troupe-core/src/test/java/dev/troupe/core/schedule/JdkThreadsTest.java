package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.thread.Liveness;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class JdkThreadsTest {
    @Test
    void g11_aWatchedThreadThatHasEndedIsALivenessProblem() throws InterruptedException {
        var liveness = new Liveness();
        var watch = new JdkThreads(Set.of("stand-in poller"));
        var end = new Semaphore(0);
        Thread poller = Thread.ofPlatform().name("stand-in poller").start(end::acquireUninterruptibly);
        watch.check(liveness);
        assertThat(liveness.problems()).isEmpty();

        end.release();
        poller.join();
        watch.check(liveness);

        assertThat(liveness.problems()).singleElement().asString().contains("stand-in poller has died");
    }
}
