package dev.troupe.workflow;

import static dev.troupe.workflow.Format2Application.SPARES;
import static dev.troupe.workflow.Format2Application.TWINS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.durable.Durable;
import dev.troupe.durable.StoredDeadLetter;
import dev.troupe.workflow.Format2Application.Count;
import dev.troupe.workflow.Format2Application.Refuse;
import dev.troupe.workflow.Format2Application.Report;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Every release must go on with the stores in {@code format-2}, which {@link Format2Application} was killed with. Those
 * files never change: a new format gets a new directory.
 */
class Format2Test extends BothStoresTestBase {
    private Format2Application application;

    @Override
    @BeforeEach
    void open() {
        system = ActorSystem.create("test");
    }

    private void openDump() throws IOException, SQLException {
        try (var in = getClass().getResourceAsStream("/format-2/" + kind.name().toLowerCase(Locale.ROOT) + ".sql")) {
            update(new String(in.readAllBytes(), UTF_8));
        }
        update("UPDATE troupe_node SET beat_at = 1, lease_ms = 0"); // whatever this machine's date is
        assertThat(List.of(rows("troupe_intake"), rows("troupe_limit_line"), rows("troupe_limit_permit")))
                .containsOnly(1);
        durable = Durable.open(system, store());
        application = new Format2Application(durable, url(), false);
    }

    /** D4, D10, D11, D12, D13. */
    @Test
    void entitiesAndProjectionsGoOn() throws IOException, SQLException {
        openDump();
        var twins = application.twins;

        assertThat(twins.find("status", "hot", "", 10)).containsExactly("boiler");
        twins.get("boiler").withId("first").tell(new Report("ok"));
        assertThat(twins.get("boiler").ask(Count::new)).isEqualTo(2);
        assertThatThrownBy(() -> twins.get("pump").withId("refused").call(Refuse::new))
                .isInstanceOfSatisfying(
                        AskException.class,
                        e -> assertThat(e.causedBy(IOException.class)).isTrue());
        assertThat(twins.get("pump").ask(Count::new)).isOne();
        for (String id : List.of("mail", "intake")) {
            assertThat(durable.entities(SPARES).get(id).ask(Count::new)).as(id).isOne();
        }
        assertThat(application.project().awaitCaughtUp(PATIENCE)).isTrue();
        assertThat(select("SELECT line FROM seen"))
                .containsExactlyInAnyOrder("boiler ok", "gone ok", "boiler hot", "gone deleted", "pump refusing");
        assertThat(Durable.verify(store(), TWINS, SPARES, Format2Application.PURSES))
                .isEmpty();
        assertThat(application.purses.entities().deadLetters(0, 10))
                .extracting(StoredDeadLetter::entity)
                .containsExactly("poisoned");
    }

    /** W1, W6, W7, D11. */
    @Test
    void runsSchedulesAndLimitsGoOn() throws IOException, SQLException {
        openDump();
        var jobs = application.jobs;
        var subscriptions = application.subscriptions;
        assertThat(Durable.verify(store(), jobs.type(), subscriptions.type())).isEmpty();

        await().untilAsserted(() -> assertThat(jobs.list(RunState.COMPLETED, 10)) // with no call that would wake them
                .extracting(RunSummary::id)
                .contains("ended", "running", "holding", "waiting"));
        assertThat(jobs.get("running").follow(String.class, 0).stream())
                .<Class<?>>extracting(Object::getClass)
                .containsExactly(RunUpdate.Value.class, RunUpdate.Withdrawn.class, RunUpdate.Value.class);
        assertThat(jobs.start("ended", "ended").result(PATIENCE)).isEqualTo("ended");
        assertThat(jobs.get("paused").status().state()).isEqualTo(RunState.STUCK);
        jobs.get("paused").retry();
        assertThat(jobs.get("paused").result(PATIENCE)).isEqualTo("mended");
        jobs.get("debited").cancel();
        assertThat(failureOf(jobs.get("debited"))).isNotNull();
        assertThat(application.purses.bookings("ada")).containsExactly(-500L, 500L);

        assertThat(subscriptions.find("customer", "ada", 10))
                .extracting(RunSummary::id)
                .containsExactly("ada");
        Run<String> subscription = subscriptions.start("ada", 1);
        assertThat(subscription.latest(String.class)).contains("month 2");
        subscription.signal("stop", "stopped");
        assertThat(subscription.result(PATIENCE)).isEqualTo("child stopped kept");
        assertThat(select("SELECT line FROM bills")).containsExactlyInAnyOrder("month 1", "month 2");

        assertThat(application.yearly.status().paused()).isTrue();
        assertThat(jobs.find(Schedule.TAG, "yearly", 10)).hasSize(1);
    }
}
