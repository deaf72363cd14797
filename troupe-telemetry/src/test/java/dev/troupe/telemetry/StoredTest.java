package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowFailedException;
import dev.troupe.workflow.Workflows;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Durable actors and workflows, on a store that is opened after the telemetry is attached. */
class StoredTest extends Observed {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Scrape scrape = new Scrape();
    private final Recorded recorded = new Recorded(Sampler.alwaysOn());
    private Store store;
    private Durable durable;

    @BeforeEach
    void open(@TempDir Path directory) {
        ActorMetrics.attach(system, scrape.registry);
        ActorTracing.attach(system, recorded.sdk);
        store = Store.sqlite(directory.resolve("shop.db"));
        durable = Durable.open(system, store);
    }

    /** G9 */
    @Test
    void aSpanContinuesThroughMailThatWaitedInTheStoreAndThroughAStoredTimer() {
        recorded.inSpan("request", () -> durable.client(Account.TYPE).get("ann").tell(new Account.Transfer("bob")));
        system.close();

        try (var later = ActorSystem.create("later")) {
            ActorTracing.attach(later, recorded.sdk);
            Durable.open(later, store).entities(Account.TYPE);
            recorded.assertLineage("request", "accounts Transfer", "accounts Credit", "accounts Remind");
        }
    }

    /** G9 */
    @Test
    void theTraceStateIsStoredWithMailAndTimersAsFarAsItFits() {
        var accounts = durable.entities(Account.TYPE);
        TraceState kept = TraceState.builder()
                .put("big", "x".repeat(256))
                .put("ot", "th:8")
                .build();
        TraceState tooLong = TraceState.builder()
                .put("old", "y".repeat(256))
                .put("big", "x".repeat(256))
                .put("ot", "th:8")
                .build();

        Recorded.under(tooLong, () -> accounts.get("ann").tell(new Account.Transfer("bob")));

        assertThat(recorded.span("accounts Remind").getSpanContext().getTraceState())
                .isEqualTo(kept);
    }

    @Test
    void commitsAreMeasuredAndOnlyUsersMessagesAreCounted() {
        var accounts = durable.entities(Account.TYPE);
        for (int i = 0; i < 20; i++) {
            accounts.get("a-" + i % 4).ask(Account.Deposit::new);
        }
        accounts.get("a-0").tell(new Account.Poison());
        eventually(() -> assertThat(accounts.deadLetters(0, 10)).hasSize(1));
        system.close();

        assertThat(scrape.sum("troupe_messages_handled_total", "type=accounts")).isEqualTo(20);
        assertThat(scrape.sum("troupe_actor_failures_total", "type=accounts")).isEqualTo(2);
        assertThat(scrape.sum("troupe_dead_letters_total", "type=accounts", "reason=crashed"))
                .isEqualTo(1);
        assertThat(scrape.sum("troupe_mailbox_wait_seconds_count", "type=accounts"))
                .isPositive();
        assertThat(scrape.sum("troupe_commit_duration_seconds_count")).isGreaterThanOrEqualTo(20);
        assertThat(scrape.sum("troupe_commit_duration_seconds_sum")).isPositive();
        assertThat(scrape.sum("troupe_commit_size_turns_sum")).isGreaterThanOrEqualTo(20);
        assertThat(scrape.sum("troupe_commit_volume_bytes_sum")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRegistryThatThrowsHarmsNeitherTurnsNorCommits(boolean error) {
        scrape.registry.config().onMeterAdded(_ -> {
            if (error) {
                throw new NoClassDefFoundError("a planned failure");
            }
            throw new IllegalStateException("a planned failure");
        });
        var account = durable.entities(Account.TYPE).get("ann");

        for (long balance = 1; balance <= 5; balance++) {
            assertThat(account.<Long>ask(Account.Deposit::new)).isEqualTo(balance);
        }
        assertThat(system.stats().failed()).isZero();
    }

    @Test
    void eachRunsOutcomeIsCountedOnceAndItsStepsContinueItsCaller() {
        Workflows<String, String> checkout =
                Workflows.register(durable, "checkout", String.class, String.class, (flow, order) -> {
                    flow.run(Step.of("pay", _ -> {
                        recorded.inSpan("charge " + order, () -> {});
                        if (order.equals("declined")) {
                            throw new IllegalStateException("no funds");
                        }
                    }));
                    flow.sleep("cool-off", order.equals("slow") ? Duration.ofDays(1) : Duration.ofMillis(1));
                    return order;
                });
        String trace =
                recorded.inSpan("request", () -> checkout.start("1", "tea").result(PATIENCE));
        checkout.start("1", "tea").result(PATIENCE);
        checkout.start("2", "scone").result(PATIENCE);
        assertThatThrownBy(() -> checkout.start("3", "declined").result(PATIENCE))
                .isInstanceOf(WorkflowFailedException.class);
        checkout.start("4", "slow").cancel();
        assertThatThrownBy(() -> checkout.get("4").result(PATIENCE)).isInstanceOf(WorkflowFailedException.class);
        system.close();

        assertThat(scrape.sum("troupe_workflow_runs_total", "workflow=checkout", "outcome=completed"))
                .isEqualTo(2);
        assertThat(scrape.sum("troupe_workflow_runs_total", "workflow=checkout", "outcome=failed"))
                .isEqualTo(1);
        assertThat(scrape.sum("troupe_workflow_runs_total", "workflow=checkout", "outcome=cancelled"))
                .isEqualTo(1);
        assertThat(scrape.sum("troupe_workflow_runs_total", "workflow=checkout", "outcome=stuck"))
                .isZero();
        assertThat(recorded.span("charge tea").getTraceId()).isEqualTo(trace);
        assertThat(recorded.lineage(recorded.span("charge tea"))).startsWith("request");
    }
}
