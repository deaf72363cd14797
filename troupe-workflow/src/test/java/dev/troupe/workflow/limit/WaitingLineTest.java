package dev.troupe.workflow.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.RepeatedTest;

/** The front of a line, against a table in memory whose pages arrive late and in any order. */
class WaitingLineTest {
    private static final int WAITERS = 2 * WaitingLine.MAX_READY;
    private static final int PER_KEY = 2;

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final TreeMap<Long, Waiter> table = new TreeMap<>();
    private final WaitingLine line = new WaitingLine(PER_KEY, 0, List.of());
    private final List<WaitingLine.Page> reading = new ArrayList<>();
    private final List<Waiter> running = new ArrayList<>();
    private final Map<String, Long> lastOfKey = new HashMap<>();

    @RepeatedTest(5)
    void w7EachWaiterComesOutOnceInTheOrderOfItsKeyAndNoKeyHasTooMany() {
        int keys = 1 + random.nextInt(random.nextBoolean() ? 5 : 3000);
        for (int step = 0; line.lastPosition() < WAITERS || !table.isEmpty(); step++) {
            assertThat(step).as("seed %d", seed).isLessThan(50 * WAITERS);
            for (int i = random.nextInt(6); i > 0 && line.lastPosition() < WAITERS; i--) {
                long position = line.lastPosition() + 1;
                var waiter = new Waiter(
                        "t" + position, position, "k" + random.nextInt(1 + random.nextInt(keys)), "w", "r", 0);
                table.put(position, waiter);
                line.add(waiter);
            }
            admitOne();
            if (!running.isEmpty() && random.nextBoolean()) {
                line.vacate(running.remove(random.nextInt(running.size())).key());
            }
            reading.addAll(line.wantedPages());
            if (!reading.isEmpty() && random.nextInt(4) == 0) {
                deliver(reading.remove(random.nextInt(reading.size())));
            }
        }
    }

    private void admitOne() {
        Waiter next = running.size() < 20 ? line.poll() : null;
        if (next != null) {
            running.add(next);
            assertThat(table.remove(next.position())).as("seed %d", seed).isNotNull();
            assertThat(running.stream()
                            .filter(other -> other.key().equals(next.key()))
                            .count())
                    .as("seed %d", seed)
                    .isLessThanOrEqualTo(PER_KEY);
            assertThat(next.position()).as("seed %d", seed).isGreaterThan(lastOfKey.getOrDefault(next.key(), 0L));
            lastOfKey.put(next.key(), next.position());
        }
    }

    private void deliver(WaitingLine.Page page) {
        line.accept(
                page.key(),
                page.upTo(),
                table.subMap(page.after(), false, page.upTo(), true).values().stream()
                        .filter(waiter -> page.key().isEmpty() || waiter.key().equals(page.key()))
                        .limit(page.size())
                        .toList());
    }
}
