package dev.troupe.core.schedule;

import static dev.troupe.fixture.Waits.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Background;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** G1, G3: an activation that the worker and the monitor both reach for runs once. */
class RunNextSlotTest {
    private static final int TASKS = 3_000_000;

    private final RunNextSlot slot = new RunNextSlot();
    private final AtomicInteger tail = new AtomicInteger();
    private final Task.Owner sender = () -> tail.get() == 0;
    private final Task task = new Task() {
        @Override
        public void run(TaskRunner runner) {}

        @Override
        public void resume(TaskRunner runner) {}

        @Override
        public BlockingProfile blockingProfile() {
            return new BlockingProfile();
        }
    };

    @Test
    void theMonitorKeepsOffOnlyWhileTheWorkerHasAClaim() {
        slot.fill(task, sender);
        slot.claim(sender);
        assertThat(slot.steal()).isNull();
        assertThat(slot.takeClaimed()).isSameAs(task);

        slot.fill(task, sender);
        assertThat(slot.steal()).isSameAs(task);
        slot.claim(sender);
        assertThat(slot.take()).isNull();

        slot.fill(task, sender);
        assertThat(slot.steal()).isSameAs(task);
    }

    @Test
    void onlyTheEndOfTheSendersTaskMakesAClaim() {
        slot.fill(task, sender);
        slot.claim(() -> true);
        assertThat(slot.steal()).isSameAs(task);
    }

    @Test
    void inARaceEachTaskIsTakenOnce() {
        var over = new AtomicBoolean();
        var stolen = Background.start(false, () -> {
            int count = 0;
            while (!over.get()) {
                count += slot.steal() == null ? 0 : 1;
            }
            return count;
        });
        int taken = 0;
        for (int i = 0; i < TASKS; i++) {
            slot.fill(task, sender);
            slot.claim(sender);
            tail.compareAndSet(i, i + 1);
            taken += slot.takeClaimed() == null ? 0 : 1;
        }
        over.set(true);

        assertThat(taken + done(stolen)).isEqualTo(TASKS);
    }
}
