package dev.troupe;

import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;

class CarrierTest extends WithSystem {
    private static final int ACTORS = 200;
    private static final int LOOKS = 300;

    @Test
    void g7_turnsThatOnlyWaitForACarrierDoNotRaiseTheParallelism() throws InterruptedException {
        var carriers = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        var entered = new AtomicInteger();
        var release = new CountDownLatch(1);
        for (int i = 0; i < ACTORS; i++) {
            system.spawn(Step.PROPS).tell(_ -> {
                entered.incrementAndGet();
                release.await();
            });
        }
        eventually(() -> entered.get() == ACTORS);

        var busy = new AtomicBoolean(true);
        int before = carriers.getParallelism();
        try (var application = Executors.newVirtualThreadPerTaskExecutor()) {
            try {
                for (int i = 0; i < before; i++) {
                    application.execute(() -> {
                        while (busy.get()) {
                            Thread.onSpinWait();
                        }
                    });
                }
                eventually(() -> carriers.getMountedVirtualThreadCount() >= carriers.getParallelism());
                release.countDown();
                for (int look = 0; look < LOOKS; look++) {
                    assertThat(carriers.getParallelism()).isLessThan(before + ACTORS / 4);
                    Thread.sleep(1);
                }
            } finally {
                release.countDown();
                busy.set(false);
            }
        }
        eventually(() -> system.stats().handled() == ACTORS);
    }
}
