package dev.troupe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** G11 in a JVM whose heap really fills. */
class FullHeapTest {
    @Test
    void g11_everyActorTimerAndThreadGoesOnAfterTheHeapWasFull(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output.txt");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor()).as(Files.readString(output)).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    /** One actor fills the heap with its state. Then a thread fills it while actors send, tick, ask, spawn and crash. */
    static final class Program {
        private static final int ACTORS = 16;
        private static final Duration WAIT = Duration.ofSeconds(20);
        private static final AtomicLong ticks = new AtomicLong();
        private static final List<Pid<Step>> actors = new CopyOnWriteArrayList<>();
        private static volatile Object[] outside;

        private static final class Busy extends Step.Runner {
            private int next;

            @Override
            public void started(Context<Step> ctx) {
                ctx.every("tick", Duration.ofMillis(2), this::tick);
            }

            private void tick(Context<Step> ctx) {
                ticks.incrementAndGet();
                Pid<Step> other = actors.isEmpty() ? ctx.self() : actors.get(next++ % actors.size());
                other.tell(next % 50 == 0 ? new Step.Crash() : Step.NOTHING, Duration.ZERO);
                other.askAsync(Step.Ping::new, Duration.ofMillis(50));
                ctx.spawn(Step.PROPS).tell(Context::stop);
                ctx.pipe("work", () -> 1, (_, _) -> Step.NOTHING);
            }
        }

        /** Only its restart frees what it holds. */
        private static final class Leak extends Step.Runner {
            private Object[] held;

            @Override
            public void receive(Context<Step> ctx, Step step) throws Exception {
                while (step.equals(Step.NOTHING)) {
                    held = new Object[] {held, new byte[1000]};
                }
                step.run(ctx);
            }
        }

        public static void main(String[] arguments) throws Exception {
            int status = 1;
            try {
                run();
                status = 0;
            } catch (Throwable e) {
                outside = null;
                e.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(status);
            }
        }

        private static void run() throws Exception {
            var system = ActorSystem.create("full");
            Pid<Step> leak = system.spawn(Leak::new);
            leak.tell(new Step.Crash()); // loads the classes of a restart
            answers(leak);
            leak.tell(Step.NOTHING);
            answers(leak);

            IntStream.range(0, ACTORS).forEach(_ -> actors.add(system.spawn(Busy::new)));
            check(system);
            fillFromOutside();
            check(system);
            system.close();
            Waits.eventually(() -> system.stats().actors() == 0);
        }

        private static void fillFromOutside() {
            for (int failures = 0; failures < 3; ) {
                try {
                    outside = new Object[] {outside, new byte[failures == 0 ? 100_000 : 1000]};
                } catch (OutOfMemoryError _) {
                    failures++;
                }
            }
            outside = null;
        }

        private static void check(ActorSystem system) {
            long before = ticks.get();
            Waits.eventually(() -> ticks.get() > before + 60 * ACTORS);
            actors.forEach(Program::answers);
            assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .contains("troupe-full-clock", "troupe-full-monitor");
            assertThat(system.livenessProblems()).isEmpty();
        }

        /** The asker, or the turn that answers, may itself run out of memory. */
        private static void answers(Pid<Step> pid) {
            while (true) {
                try {
                    pid.ask(Step.Ping::new, WAIT);
                    return;
                } catch (OutOfMemoryError _) {
                    // Ask again.
                } catch (AskException e) {
                    if (e.reason() != AskException.Reason.CRASHED) {
                        throw e;
                    }
                }
            }
        }
    }
}
