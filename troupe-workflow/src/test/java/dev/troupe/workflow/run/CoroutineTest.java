package dev.troupe.workflow.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** W4: the threads on which long runs keep their places are bounded. */
class CoroutineTest {
    @Test
    void aLongRunThatFindsNoThreadFreeIsReplayedAfterEachStep(@TempDir Path directory) {
        var passes = new AtomicInteger();
        try (var system = ActorSystem.create("test")) {
            Durable durable = Durable.open(system, Store.sqlite(directory.resolve("store.db")));
            var flows = (Registration<String, String>) Workflows.register(
                    durable, "flow", String.class, String.class, (flow, input) -> {
                        passes.incrementAndGet();
                        IntStream.range(0, 40).forEach(i -> flow.changed("mark-" + i));
                        IntStream.range(0, 5).forEach(i -> flow.run(Step.of("step-" + i, _ -> {})));
                        return input;
                    });
            Stream.generate(() -> new Coroutine(flows.mailContext(), flows.coroutines()))
                    .limit(Coroutine.MOST_LIVE)
                    .forEach(flows.coroutines()::add);

            assertThat(flows.start("run", "done").result(Duration.ofMinutes(1))).isEqualTo("done");

            assertThat(passes).hasValueGreaterThan(5);
            assertThat(flows.coroutines().size()).isEqualTo(Coroutine.MOST_LIVE);
        }
    }
}
