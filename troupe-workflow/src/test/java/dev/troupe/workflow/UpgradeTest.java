package dev.troupe.workflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.Purses.Credit;
import dev.troupe.workflow.Purses.Debit;
import dev.troupe.workflow.Purses.Move;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** D4, W1: the runs that Troupe 0.1.0 was killed with go on, and no message takes effect twice. See {@link InFlightRuns}. */
class UpgradeTest extends BothStoresTestBase {
    @Override
    @BeforeEach
    void open() {
        system = ActorSystem.create("test");
    }

    @Test
    void runsAndUndosThatWereInFlightEndRightLongAfterTheirIdsWereDueToExpire() throws IOException, SQLException {
        String dump = "/format-1/in-flight-" + kind.name().toLowerCase(Locale.ROOT) + ".sql";
        try (var in = getClass().getResourceAsStream(dump)) {
            update(new String(in.readAllBytes(), UTF_8));
        }
        update("UPDATE troupe_node SET beat_at = 1");
        update("UPDATE troupe_message_id SET expires = 1");
        update("UPDATE troupe_timer SET due = 1"); // whatever this machine's date is
        durable = Durable.open(system, store());
        Purses purses = Purses.on(durable);
        Workflows<String, String> parts = register("part", (flow, id) -> "" + flow.run(debit(purses.get(id), id)));
        Workflows<String, String> sales = register("sale", (flow, id) -> {
            if (id.equals("parent")) {
                flow.child("part", parts, id).join();
            } else if (id.startsWith("mov")) {
                flow.run(move(purses.get(id), id));
            } else {
                flow.run(debit(purses.get(id), id));
            }
            return flow.awaitSignal("go", String.class, DAYS).orElseThrow();
        });

        Stream.of("debiting", "guarded").forEach(id -> sales.get(id).signal("go", "sold"));
        Stream.of("waiting", "parent", "moved").forEach(id -> sales.get(id).cancel());

        for (String id : List.of("debiting", "guarded")) {
            assertThat(sales.get(id).result(PATIENCE)).isEqualTo("sold");
            assertThat(purses.bookings(id)).as(id).containsExactly(-500L);
        }
        for (String id : List.of("waiting", "parent", "reversing", "switching", "moving-back")) {
            assertThat(failureOf(sales.get(id))).as(id).isNotNull();
            assertThat(purses.bookings(id)).as(id).containsExactly(-500L, 500L);
        }
        Run<String> moved = sales.get("moved");
        awaitState(moved, RunState.STUCK);
        assertThat(moved.status().stuck().orElseThrow()).contains(":undo", "undoIfDone");
        assertThat(purses.bookings("moved")).containsExactly(-500L);
        assertThat(select("SELECT run FROM troupe_run WHERE scope IS NOT NULL")).containsExactly("moved");
        assertThat(Durable.verify(store(), sales.type(), parts.type(), Purses.TYPE))
                .isEmpty();
    }

    private static Step<Boolean> debit(DurablePid<Purses.Message> purse, String id) {
        Step<Boolean> debit = Step.ask("debit", Boolean.class, purse, paid -> new Debit(500, paid));
        return id.equals("switching")
                ? debit.undoIfDone((undoKey, _) -> purse.withId(undoKey).call(done -> new Credit(500, done)))
                : debit.undo((key, _) -> {
                    if (purse.withId(key).<Boolean>ask(paid -> new Debit(500, paid))) {
                        purse.withId(key).call(done -> new Credit(500, done));
                    }
                });
    }

    /** The undo of "moved" has not been upgraded. */
    private static Step<Void> move(DurablePid<Purses.Message> purse, String id) {
        return Step.call("move", purse, done -> new Move(-500, done))
                .undo((key, _) ->
                        purse.withId(id.equals("moved") ? key : key + ":undo").call(done -> new Move(500, done)));
    }
}
