package dev.troupe.examples.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LevelTest {
    private static Level of(LongUnaryOperator byTime) {
        var level = new Level("rows", 10);
        LongStream.range(0, 90).map(byTime).forEach(level::add);
        return level;
    }

    @Test
    void steadyGrowthIsFound() {
        assertThat(of(time -> 100 + 5 * time).grows()).isTrue();
    }

    @Test
    void aWarmUpThatEndsIsNotGrowth() {
        assertThat(of(time -> 100 * Math.min(time, 30)).grows()).isFalse();
    }

    @Test
    void spikesAndNoiseAreNotGrowth() {
        assertThat(of(time -> time > 60 && time % 7 == 0 ? 5000 : time / 10).grows())
                .isFalse();
    }
}
