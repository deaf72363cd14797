package dev.troupe.workflow;

import static dev.troupe.workflow.WorkflowTestBase.await;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.Shop.Fate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** W1 and W2 across kill -9: every order ends with all of its effects or none, and nothing has to prompt it. */
@Execution(ExecutionMode.CONCURRENT) // most of the time goes in waiting for leases to lapse
class KillTest {
    enum Place {
        SQLITE,
        POSTGRES,
        CLUSTER
    }

    private record Effect(String order, boolean undo, int step, String key) {
        static Effect parse(String line) {
            String[] words = line.split(" ", -1);
            return new Effect(words[0], words[1].equals("undo"), Shop.STEPS.indexOf(words[2]), words[3]);
        }
    }

    @AutoClose
    private final TestPostgres postgres = TestPostgres.schema();

    @AutoClose
    private final ActorSystem system = ActorSystem.create("survivor");

    @TempDir
    private Path directory;

    private String where(Place place) {
        return place == Place.SQLITE ? directory.resolve("store.db").toString() : postgres.url();
    }

    private Path ledger() {
        return directory.resolve("ledger");
    }

    private ChildJvm victim(Place place, String script) {
        return ChildJvm.start(Shop.class, where(place), "" + (place == Place.CLUSTER), ledger().toString(), script);
    }

    private Durable open(Place place) {
        return Shop.open(system, where(place), place == Place.CLUSTER);
    }

    /** One order stands at each boundary when the process dies. */
    @ParameterizedTest
    @EnumSource
    void killedAtEveryStepBoundary(Place place) throws IOException {
        Set<String> halted = new HashSet<>();
        try (ChildJvm victim = victim(place, "boundaries")) {
            while (halted.size() < Shop.boundaries().size()) {
                halted.add(victim.await("halted "));
            }
        }

        audit(new Shop(open(place), ledger(), false), halted, place);
    }

    /** In a cluster, a survivor runs orders throughout, and hands half of them to each victim that joins. */
    @ParameterizedTest
    @EnumSource
    void killedAtRandom(Place place) throws IOException {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("KillTest on " + place + ": -Dseed=" + seed);
        var random = new Random(seed);
        Shop survivor = place == Place.CLUSTER ? new Shop(open(place), ledger(), false) : null;
        Set<String> started = new HashSet<>();
        for (int kill = 0; kill < Integer.getInteger("kills", 2); kill++) {
            try (ChildJvm victim = victim(place, "" + random.nextLong())) {
                for (int orders = random.nextInt(20, 120); orders > 0; orders--) {
                    started.add(victim.await("started "));
                }
            }
        }

        audit(survivor != null ? survivor : new Shop(open(place), ledger(), false), started, place);
    }

    private void audit(Shop shop, Set<String> acknowledged, Place place) throws IOException {
        await().pollInterval(Duration.ofMillis(50))
                .untilAsserted(() -> assertThat(shop.orders.count())
                        .allSatisfy((state, count) ->
                                assertThat(state.isEnded() || count == 0).isTrue()));
        var runs = new ArrayList<>(shop.orders.list(RunState.COMPLETED, Integer.MAX_VALUE));
        runs.addAll(shop.orders.list(RunState.FAILED, Integer.MAX_VALUE));
        List<Effect> effects =
                Files.readAllLines(ledger()).stream().map(Effect::parse).toList();
        Map<String, List<Effect>> byOrder = effects.stream().collect(groupingBy(Effect::order));

        assertThat(runs).extracting(RunSummary::id).containsAll(acknowledged).hasSameElementsAs(byOrder.keySet());
        long steps = effects.stream()
                .map(effect -> effect.order() + effect.step())
                .distinct()
                .count();
        assertThat(effects.stream().map(Effect::key).distinct())
                .as("one key a step")
                .hasSize((int) steps);
        for (RunSummary run : runs) {
            audit(shop, run, byOrder.get(run.id()), place);
        }
    }

    private static void audit(Shop shop, RunSummary run, List<Effect> effects, Place place) {
        Fate fate = Fate.valueOf(run.id().substring(0, run.id().indexOf('.')));
        List<Effect> done = effects.stream().filter(effect -> !effect.undo()).toList();
        List<Effect> undone = effects.stream().filter(Effect::undo).toList();

        assertThat(done.stream().map(Effect::key).distinct()).as("%s", effects).hasSize(fate.steps);
        if (fate == Fate.COMPLETES) {
            assertThat(shop.orders.get(run.id()).result(Duration.ZERO)).isEqualTo("stock;coupon;pay;ship;confirm;");
            assertThat(undone).as("%s", effects).isEmpty();
        } else {
            assertThat(run.state()).as("%s", run).isEqualTo(RunState.FAILED);
            assertThat(undone.stream().map(Effect::key))
                    .as("%s", effects)
                    .hasSameElementsAs(done.stream().map(Effect::key).toList());
        }
        if (place != Place.CLUSTER) { // there, an attempt on a run's old node may overlap those on its new one
            assertThat(effects)
                    .as("no undo before a step has settled")
                    .isSortedAccordingTo(Comparator.comparing(Effect::undo));
            assertThat(done)
                    .as("no finished step again")
                    .isSortedAccordingTo(Comparator.comparingInt(effect -> Math.max(effect.step(), 1)));
            assertThat(undone)
                    .as("undos in reverse")
                    .isSortedAccordingTo(Comparator.comparingInt(Effect::step).reversed());
        }
    }
}
