package dev.troupe.core.spi.thread;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.core.schedule.TaskScheduler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** G11, on a clock that moves only while the loop pauses. */
class RuntimeLoopTest {
    private final Liveness liveness = new Liveness();
    private final List<Long> pauses = new ArrayList<>();
    private long nanos;
    private int rounds;

    private final TaskScheduler scheduler = (TaskScheduler) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TaskScheduler.class, Clock.class},
            (self, method, arguments) -> switch (method.getName()) {
                case "timeouts" -> self;
                case "nanoTime" -> nanos;
                case "liveness" -> liveness;
                case "random" -> (RandomGenerator) () -> 0;
                case "park" -> {
                    nanos += (long) arguments[0];
                    yield pauses.add((long) arguments[0]);
                }
                default -> throw new UnsupportedOperationException(method.getName());
            });

    private static final class Unprintable extends Error {
        @Override
        public String getMessage() {
            throw new OutOfMemoryError();
        }
    }

    @Test
    void g11_nothingThrownEndsTheLoopEvenWhileItLogs() {
        RuntimeLoop.run(scheduler, "the test", () -> rounds < 4, () -> {
            if (++rounds < 4) {
                throw new Unprintable();
            }
        });
        assertThat(rounds).isEqualTo(4);
        assertThat(pauses).containsExactly(1_000_000L, 2_000_000L, 4_000_000L);
    }

    @Test
    void g11_aLoopThatOnlyFailsIsNotLiveAfterAMinuteUntilItRecovers() {
        var seen = new ArrayList<List<String>>();
        RuntimeLoop.run(scheduler, "the writer", () -> seen.size() < 3, () -> {
            if (nanos / 1_000_000_000 == 50 || nanos / 1_000_000_000 >= 70) {
                seen.add(liveness.problems());
            }
            if (seen.size() < 2) {
                throw new IllegalStateException("a user's secret");
            }
        });
        assertThat(seen.getFirst()).isEmpty();
        assertThat(seen.get(1))
                .singleElement()
                .asString()
                .contains("the writer", "IllegalStateException")
                .doesNotContain("secret");
        assertThat(seen.getLast()).isEmpty();
    }

    @Test
    void aRetryPausesBetweenTransientFailuresAndPassesOnAnyOther() {
        var retry = new Retry(scheduler, (attempt, _) -> Duration.ofNanos(attempt));
        Supplier<String> attempt = () -> {
            throw ++rounds < 3 ? new IllegalStateException() : new IllegalArgumentException();
        };
        assertThatThrownBy(() -> retry.call(attempt, IllegalStateException.class::isInstance, () -> false))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(pauses).containsExactly(1L, 2L);
        assertThatThrownBy(() -> retry.call(attempt, _ -> true, () -> true))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(retry.call(() -> "done", _ -> true, () -> false)).isEqualTo("done");
        assertThat(retry.failures()).isZero();
    }
}
