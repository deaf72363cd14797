package dev.troupe.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Workflows;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.aot.AbstractAotProcessor;

/** The application as a process of its own: built ahead of time, told to verify its store, and ended by a signal. */
@Timeout(180)
class ProcessTest {
    @TempDir
    Path directory;

    /** A message of an earlier release, which the application no longer has. */
    record Dropped(String what) {}

    record EarlierNotebook() implements DurableActor<Dropped, Dropped, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long state, Dropped event) {
            return state;
        }

        @Override
        public void receive(DurableContext<Dropped, Dropped, Long> ctx, Dropped message) {}
    }

    /** Has a cluster of its own, and a last request that the web server would be waiting for. */
    static class Node implements SmartLifecycle {
        private final Reminders.Desk desk;

        Node(Reminders.Desk desk) {
            this.desk = desk;
        }

        static void main(String[] args) throws InterruptedException {
            new SpringApplicationBuilder(Reminders.class, StartupTest.OwnCluster.class, Node.class)
                    .initializers(
                            context -> context.getBeanFactory().registerSingleton("store", Store.postgres(args[0])))
                    .run("--spring.config.name=reminders");
            System.out.println("started");
            Thread.currentThread().join();
        }

        @Override
        public void stop() {
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos()); // time for any other shutdown hook to act
            boolean set = desk.notebooks().get("n").ask(reply -> new Reminders.Remind(Duration.ofDays(1), reply));
            System.out.println("last request " + set);
        }

        @Override
        public int getPhase() {
            return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE;
        }

        @Override
        public void start() {}

        @Override
        public boolean isRunning() {
            return true;
        }
    }

    /** G10 */
    @Test
    void theApplicationsOwnClusterClosesAfterTheWebServer() {
        try (var database = TestPostgres.schema();
                var node = ChildJvm.start(Node.class, database.url())) {
            node.await("started");
            node.terminate();
            assertThat(node.await("last request ")).isEqualTo("true");
            node.awaitExit();
        }
    }

    private String[] arguments(String... more) {
        return Stream.concat(
                        Stream.of(
                                "--spring.config.name=reminders",
                                "--troupe.store.type=sqlite",
                                "--troupe.store.file=" + directory.resolve("app.db")),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    @Test
    void theApplicationRunsFromTheCodeThatSpringAotGenerates() throws Exception {
        Path classes = directory.resolve("classes");
        var settings = AbstractAotProcessor.Settings.builder()
                .sourceOutput(directory.resolve("sources"))
                .resourceOutput(directory.resolve("resources"))
                .classOutput(classes)
                .groupId("dev.troupe")
                .artifactId("reminders")
                .build();
        new SpringApplicationAotProcessor(Reminders.class, settings, arguments()).process();
        compile(directory.resolve("sources"), classes);

        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dspring.aot.enabled=true",
                "-cp",
                classes + File.pathSeparator + System.getProperty("java.class.path"),
                ChildJvm.class.getName(),
                Reminders.class.getName()));
        command.addAll(List.of(arguments()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (var output = process.inputReader()) {
            assertThat(output.readAllLines()).contains("ran [annotated run, projection]");
            assertThat(process.waitFor()).isZero();
        }
    }

    private static void compile(Path sources, Path classes) throws IOException {
        try (Stream<Path> files = Files.walk(sources)) {
            String[] arguments = Stream.concat(
                            Stream.of("-proc:none", "-nowarn", "-d", classes.toString()),
                            files.map(Path::toString).filter(file -> file.endsWith(".java")))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .isZero();
        }
    }

    /** D8 */
    @Test
    void verifyReadsAStoreThatIsInUseAndExitsWithWhatItFound() {
        try (var earlier = ActorSystem.create("earlier")) {
            Durable durable = Durable.open(earlier, Store.sqlite(directory.resolve("app.db")));
            try (var sound = ChildJvm.start(Reminders.class, arguments("--troupe.verify=true"))) {
                assertThat(sound.await("Verified "))
                        .contains("notebook", "annotated", "registered")
                        .endsWith(": 0 problems");
                assertThat(sound.awaitExit()).isZero();
            }

            durable.client(EntityType.of("notebook", Dropped.class, Dropped.class, Long.class, EarlierNotebook::new))
                    .get("n-1")
                    .tell(new Dropped("old"));
            var run = Workflows.register(durable, "annotated", Duration.class, Boolean.class, (flow, nap) -> {
                        flow.sleep("a name that has changed", nap);
                        return true;
                    })
                    .start("r-1", Duration.ofDays(1));
            Awaitility.await().until(() -> run.status().state() == RunState.WAITING);

            try (var broken = ChildJvm.start(Reminders.class, arguments("--troupe.verify=true"))) {
                assertThat(broken.awaitExit()).isEqualTo(1);
                assertThat(broken.lines())
                        .anySatisfy(line -> assertThat(line).contains("n-1", "Dropped"))
                        .anySatisfy(line -> assertThat(line).contains("r-1", "a name that has changed"))
                        .anySatisfy(line -> assertThat(line).endsWith(": 2 problems"));
            }
        }
    }
}
