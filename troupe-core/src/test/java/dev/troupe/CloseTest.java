package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.troupe.fixture.Background;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Keep;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.WithSystem;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** G10: an orderly shutdown. */
class CloseTest extends WithSystem {
    private Background<Object> startClosing() {
        Pid<Step> sensor = system.spawn(Step.PROPS);
        var closing = Background.start(() -> {
            system.close();
            return (Object) "closed";
        });
        eventually(() -> !sensor.tell(Step.NOTHING));
        return closing;
    }

    @Test
    void outsideMailIsRefusedWhileAcceptedMailAndWhatItCausesFinish() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = spawn("b");
        Pid<Step> entity = system.entities("e", _ -> Step.PROPS).get("1");
        Gate gate = hold(a);
        a.tell(ctx -> {
            events.add(b.ask(Ping::new));
            events.add(ctx.spawn(Step.PROPS).ask(Ping::new));
            b.tell(_ -> entity.tell(events.note("two hops on")));
        });

        var closing = startClosing();
        assertThat(a.tell(events.note("late"))).isFalse();
        assertThat(entity.tell(events.note("late"))).isFalse();
        fails(ping(b), AskException.Reason.STOPPED, false);
        assertThat(closing.isDone()).isFalse();
        gate.open();

        done(closing);
        events.expect("pong", "pong", "two hops on");
        events.expectNoMore();
    }

    @Test
    void allMailAcceptedJustBeforeIsHandled() {
        var handled = new AtomicInteger();
        for (int i = 0; i < 100; i++) {
            Pid<Step> first = system.spawn(Step.PROPS);
            Pid<Step> second = system.spawn(Step.PROPS);
            IntStream.range(0, 100).forEach(_ -> first.tell(_ -> second.tell(_ -> handled.incrementAndGet())));
        }

        system.close();

        assertThat(handled).hasValue(10_000);
        assertThat(system.stats()).isEqualTo(new Stats(0, 20_000, 0, 0, 0, 0));
    }

    @Test
    void mailThatWaitsOutAShortBackoffIsStillHandled() {
        Pid<Step> pid = system.spawn(Step.PROPS.supervisor(_ -> Decision.restart(Duration.ofMillis(30))));
        pid.tell(new Crash());
        pid.tell(events.note("handled"));

        system.close();

        events.expect("handled");
    }

    @Test
    void everyActorStopsChildrenFirstAndOpenAsksFail() {
        Pid<Step> parent = system.spawn(events.lifecycle("parent"));
        Pid<Step> child = child(parent, "child", events.lifecycle("child"));
        var unanswered = child.askAsync(Keep::new, NEVER);
        events.next(2);

        system.close();

        events.expect("child1 stopped", "parent1 stopped");
        fails(unanswered, AskException.Reason.STOPPED, true);
    }

    @Test
    void timersAndIdleBackoffsDoNotHoldItUp() {
        configure(builder -> builder.closeTimeout(NEVER));
        run(spawn("a"), ctx -> {
            ctx.after("far", NEVER, Step.NOTHING);
            ctx.every("tick", Duration.ofMillis(1), tick -> Thread.sleep(2));
        });
        system.spawn(Step.PROPS.supervisor(_ -> Decision.restart(NEVER))).tell(new Crash());

        assertThat(done(startClosing())).isEqualTo("closed");
    }

    @Test
    void lateActorsAreInterruptedAndNamed() {
        configure(builder -> builder.closeTimeout(Duration.ofMillis(100)));
        Gate gate = gate();
        Pid<Step> late = spawn("late");
        late.tell(_ -> events.add(catchThrowable(gate::pass).getClass()));
        gate.entered();
        hold(system.spawn("native", Step.PROPS.platformThread()));
        var queued = ping(late);

        system.close();

        events.expect(InterruptedException.class);
        fails(queued, AskException.Reason.STOPPED, false);
        logs.await("WARN", "/user/late");
        logs.await("WARN", "/user/native");
    }

    @Test
    void anActorWithEndlessMailIsCutOffAtTheDeadline() {
        configure(builder -> builder.closeTimeout(Duration.ofMillis(50)));
        system.spawn(events.lifecycle("a")).tell(new Step() {
            @Override
            public void run(Context<Step> ctx) {
                ctx.self().tell(this);
            }
        });

        system.close();

        events.expect("a1 started", "a1 stopped");
    }

    @Test
    void anActorThatIgnoresTheInterruptHoldsUpNeitherCloseNorItsCallers() {
        configure(builder -> builder.closeTimeout(Duration.ofMillis(50)));
        var release = new CompletableFuture<Void>();
        Pid<Step> deaf = spawn("deaf");
        deaf.tell(_ -> {
            events.add("entered");
            release.join();
        });
        events.expect("entered");
        var queued = ping(deaf);

        done(startClosing());

        logs.await("/user/deaf");
        release.complete(null);
        fails(queued, AskException.Reason.STOPPED, false);
    }

    @Test
    void aSecondCloseWaitsForTheFirst() {
        Gate gate = hold(system.spawn(events.lifecycle("a")));
        var first = startClosing();
        var second = Background.start(() -> {
                    system.close();
                    events.add("second returned");
                    return true;
                })
                .blocked();

        gate.open();

        done(first);
        done(second);
        events.expect("a1 started", "a1 stopped", "second returned");
    }

    @Test
    void anActorMayCloseItsOwnSystem() {
        system.spawn(events.lifecycle("a")).tell(ctx -> {
            ctx.system().close();
            events.add("returned");
        });
        events.expect("a1 started", "returned", "a1 stopped");
    }

    @Test
    void anInterruptedThreadStillClosesInOrderAndKeepsItsFlag() {
        system.spawn(events.lifecycle("a")).tell(events.note("mail"));

        Thread.currentThread().interrupt();
        system.close();

        assertThat(Thread.interrupted()).isTrue();
        events.expect("a1 started", "mail", "a1 stopped");
    }

    @Test
    void noThreadOutlivesCloseAndTheParallelismIsAsBefore(@TempDir Path directory) throws IOException {
        system.close();
        var carriers = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        int parallelism = carriers.getParallelism();
        system = ActorSystem.create("census");
        Set<Thread> seen = ConcurrentHashMap.newKeySet();
        system.deadLetters().subscribe(_ -> seen.add(Thread.currentThread()));
        Gate work = gate();
        for (Props<Step> props : List.of(Step.PROPS, Step.PROPS.platformThread())) {
            Pid<Step> pid = system.spawn(props);
            pid.tell(new Crash());
            run(pid, ctx -> {
                seen.add(Thread.currentThread());
                ctx.every("tick", SOON, Step.NOTHING);
                ctx.pipe("work", () -> catchThrowable(work::pass), (_, _) -> Step.NOTHING);
            });
        }
        seen.add(work.entered());
        assertThat(allThreads(directory.resolve("open"))).contains("census");
        work.open();

        system.close();

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("census"));
        // A virtual thread reports its end in its last instruction, so it may be alive for a moment more.
        eventually(() -> seen.stream().noneMatch(Thread::isAlive));
        eventually(() ->
                !allThreads(directory.resolve("closed" + System.nanoTime())).contains("census"));
        assertThat(carriers.getParallelism()).isEqualTo(parallelism);
    }

    /** Unlike {@link Thread#getAllStackTraces}, a dump has the virtual threads too. */
    private static String allThreads(Path file) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        return Files.readString(file);
    }

    /** Returns from main while its actor still has work. */
    static final class ReturnsEarly {
        public static void main(String[] args) {
            Thread main = Thread.currentThread();
            ActorSystem.create("early").spawn(Step.PROPS).tell(ctx -> {
                main.join();
                ctx.after("later", Duration.ofMillis(100), later -> {
                    System.out.println("finished");
                    later.system().close();
                });
            });
        }
    }

    @Test
    void theJvmLivesWhileTheSystemIsOpenAndExitsOnceItIsClosed() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process jvm = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), ReturnsEarly.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(done(jvm.onExit()).exitValue()).isZero();
            assertThat(jvm.inputReader().lines()).containsExactly("finished");
        } finally {
            jvm.destroyForcibly();
        }
    }
}
