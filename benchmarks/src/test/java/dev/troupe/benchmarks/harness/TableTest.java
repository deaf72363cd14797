package dev.troupe.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final Contender TROUPE = new Contender.Once("troupe", _ -> 0);
    private static final Contender SLOW = new Contender.Once("slow", _ -> 0);
    private static final Contender FAST = new Contender.Once("fast", _ -> 0);
    private static final Row.Group GROUP = new Row.Group("all", Target.times(3), Target.times(5));
    private static final Row RATE = Row.of("rate", "Rate", Unit.PER_SECOND, List.of(TROUPE, SLOW, FAST))
            .targets(Target.times(2), Target.times(3))
            .in(GROUP);
    private static final Row SIZE = Row.of("size", "Size", Unit.BYTES, List.of(TROUPE, SLOW, FAST))
            .targets(Target.figure(200), Target.figure(64))
            .in(GROUP);

    private record Example(String name, List<Row> rows) implements Suite {}

    @Test
    void comparesMediansWithTheBestPeerAndTakesTheGeometricMean() {
        var rate = new Standing(RATE, 3);
        add(rate, TROUPE, 9e6, 4e6, 1e6);
        add(rate, SLOW, 1e6, 1e6, 8e6);
        add(rate, FAST, 2e6, 1e6, 3e6);
        var size = new Standing(SIZE, 1);
        add(size, TROUPE, 100);
        add(size, SLOW, 900);
        add(size, FAST, 800);

        String table = Table.render(new Example("example", List.of(RATE, SIZE)), List.of(rate, size), new Settings());

        assertThat(table.replaceAll(" +", " "))
                .contains(
                        "| Rate | 4M/s (1M/s to 9M/s) | 2M/s (1M/s to 3M/s) | fast | 2x | 1.13x | 2x met | 3x missed |",
                        "| Size | 100 B | 800 B | fast | 8x | 8x | 200 B met | 64 B missed |",
                        "| **Geometric mean of these 2** | | | | 4x | 3x | 3x met | 5x missed |");
    }

    @Test
    void dropsAPeerOnlyWhenItsMedianCanNoLongerWin() {
        var standing = new Standing(RATE, 3);
        add(standing, TROUPE, 1, 1);
        add(standing, SLOW, 1);
        add(standing, FAST, 5, 6);
        assertThat(standing.needs(SLOW)).isTrue();

        add(standing, SLOW, 4);
        assertThat(standing.needs(SLOW)).isFalse();
        assertThat(standing.needs(FAST)).isTrue();
        assertThat(standing.needs(TROUPE)).isTrue();
    }

    @Test
    void aContenderThatFailedHasNoFigure() {
        var standing = new Standing(RATE, 3);
        add(standing, TROUPE, 5);
        standing.fail(TROUPE);

        assertThat(standing.failed()).isTrue();
        assertThat(standing.troupe()).isEmpty();
    }

    private static void add(Standing standing, Contender contender, double... figures) {
        DoubleStream.of(figures).forEach(figure -> standing.add(contender, figure));
    }
}
