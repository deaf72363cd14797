package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a system on a store of its own, and a list for the effects of its steps. */
abstract class WorkflowTestBase {
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 60));
    static final Duration DAYS = Duration.ofDays(2);

    final List<String> effects = new CopyOnWriteArrayList<>();

    @TempDir
    Path directory;

    ActorSystem system;
    Durable durable;

    static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE);
    }

    static void awaitState(Run<?> run, RunState state) {
        await().untilAsserted(() -> assertThat(run.status().state()).isEqualTo(state));
    }

    /** Waits until the run's last call is this one, and it is waiting. */
    static void awaitWaitingAt(Run<?> run, String name) {
        await().untilAsserted(() -> assertThat(steps(run)).endsWith(name + " WAITING"));
    }

    static WorkflowFailedException failureOf(Run<?> run) {
        return catchThrowableOfType(WorkflowFailedException.class, () -> run.result(PATIENCE));
    }

    static List<String> steps(Run<?> run) {
        return run.status().steps().stream()
                .map(step -> step.name() + " " + step.state())
                .toList();
    }

    static Step<Void> failing(String name) {
        return Step.of(name, _ -> {
            throw new IllegalStateException(name + " broke");
        });
    }

    Store store() {
        return Store.sqlite(directory.resolve("store.db"));
    }

    @BeforeEach
    void open() {
        system = ActorSystem.create("test");
        durable = Durable.open(system, store());
    }

    @AfterEach
    void close() {
        system.close();
    }

    void restart() {
        close();
        open();
    }

    Workflows<String, String> register(Workflow<String, String> method) {
        return register("flow", method);
    }

    Workflows<String, String> register(String name, Workflow<String, String> method) {
        return Workflows.register(durable, name, String.class, String.class, method);
    }

    Workflows<String, String> register(WorkflowSettings settings, Workflow<String, String> method) {
        return Workflows.register(durable, "flow", String.class, String.class, method, settings);
    }

    Run<String> start(Workflow<String, String> method) {
        return register(method).start("run", "input");
    }

    /** Returns a step that notes itself and its undo in {@link #effects}, and gives its name in capitals. */
    Step<String> noted(String name) {
        return Step.of(name, String.class, _ -> {
                    effects.add(name);
                    return name.toUpperCase(Locale.ROOT);
                })
                .undo((_, result) -> effects.add("undo " + result.orElse("unknown " + name)));
    }
}
