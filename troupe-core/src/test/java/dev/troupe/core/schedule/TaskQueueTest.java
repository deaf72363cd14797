package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskQueueTest {
    private static final int THREADS = 4;
    private static final int TASKS_EACH = 50_000;

    private final TaskQueue queue = new TaskQueue();

    @Test
    void itKeepsOrderAndCountsAtEveryLength() {
        int taken = 0;
        for (int length = 0; length < 600; length++) {
            IntStream.range(0, length).forEach(number -> queue.add(new NumberedTask(number)));
            assertThat(queue.estimateSize()).isEqualTo(length);
            assertThat(queue.isEmpty()).isEqualTo(length == 0);

            assertThat(drain()).isEqualTo(IntStream.range(0, length).boxed().toList());
            taken += length;
            assertThat(queue.taken()).isEqualTo(taken);
            assertThat(queue.isEmpty()).isTrue();
        }
    }

    /** Each thread takes only after it has added, so the queue is never empty for it. */
    @Test
    void threadsThatAddAndTakeFindEachTaskOnce() throws Exception {
        List<Callable<List<Integer>>> work = IntStream.range(0, THREADS)
                .<Callable<List<Integer>>>mapToObj(thread -> () -> IntStream.range(0, TASKS_EACH)
                        .mapToObj(i -> {
                            queue.add(new NumberedTask(thread * TASKS_EACH + i));
                            return queue.isEmpty() ? -1 : ((NumberedTask) queue.poll()).number;
                        })
                        .toList())
                .toList();
        var found = new ArrayList<Integer>();
        try (var threads = Executors.newFixedThreadPool(THREADS)) {
            for (Future<List<Integer>> taken : threads.invokeAll(work)) {
                found.addAll(taken.get());
            }
        }

        assertThat(found.stream().sorted().toList())
                .isEqualTo(IntStream.range(0, THREADS * TASKS_EACH).boxed().toList());
    }

    private List<Integer> drain() {
        var numbers = new ArrayList<Integer>();
        while (queue.poll() instanceof NumberedTask task) {
            numbers.add(task.number);
        }
        return numbers;
    }
}
