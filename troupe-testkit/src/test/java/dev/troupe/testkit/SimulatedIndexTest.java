package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Reply;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import java.time.Duration;
import java.util.List;

/** D12: whatever is killed or moved, an index equals what a scan of the states gives. */
class SimulatedIndexTest {
    private static final List<String> IDS = List.of("a", "b", "c", "d", "e", "f");
    private static final List<String> COLOURS = List.of("red", "green", "none", "deleted");

    private record Paint(String colour, Reply<String> now) {}

    private static final EntityType<Paint> PLAIN =
            EntityType.ofState("wall", Paint.class, String.class, () -> new StateActor<>() {
                @Override
                public String initial() {
                    return "none";
                }

                @Override
                public void receive(StateContext<Paint, String> ctx, Paint paint) {
                    if (paint.colour().equals("deleted")) {
                        ctx.delete();
                    } else if (!paint.colour().isEmpty()) {
                        ctx.set(paint.colour());
                    }
                    paint.now().send(ctx.state());
                }
            });
    private static final EntityType<Paint> INDEXED =
            PLAIN.index("colour", String.class, colour -> colour.equals("none") ? null : colour);

    private static String paint(DurableEntities<Paint> walls, String id, String colour) {
        return walls.get(id).ask(now -> new Paint(colour, now));
    }

    private static void paintAtRandom(Simulation simulation, SimulatedCluster<DurableEntities<Paint>> cluster) {
        for (String id : IDS) {
            String colour = COLOURS.get(simulation.random().nextInt(COLOURS.size()));
            cluster.run(walls -> paint(walls, id, colour));
        }
    }

    @SimulatedTest(schedules = 25)
    void anIndexThatARollingReleaseAddsUnderFaultsIsRight(Simulation simulation) {
        var cluster = SimulatedCluster.start(
                simulation, 3, (_, node) -> node.durable().entities(PLAIN));
        cluster.injectFaults(4, 150);
        for (var node : cluster.nodes()) {
            paintAtRandom(simulation, cluster);
            node.deploy((_, joined) -> joined.durable().entities(INDEXED));
        }
        paintAtRandom(simulation, cluster);
        cluster.heal();

        assertThat(cluster.<Boolean>call(walls -> walls.awaitIndex("colour", Duration.ofMinutes(1))))
                .isTrue();
        for (String colour : List.of("red", "green")) {
            List<String> scanned = cluster.call(walls -> IDS.stream()
                    .filter(id -> paint(walls, id, "").equals(colour))
                    .toList());
            assertThat(cluster.<List<String>>call(walls -> walls.find("colour", colour, "", 10)))
                    .isEqualTo(scanned);
        }
    }
}
