package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StoredDeadLetter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** D1: a durable turn starts, signals and cancels runs with its own commit. */
class StoredRequestTest extends WorkflowTestBase {
    record Perform(String what, Reply<Void> done) {}

    private Workflows<String, String> flows;
    private DurablePid<Perform> clerk;

    private final class Clerk implements DurableActor<Perform, Boolean, Boolean> {
        @Override
        public Boolean initial() {
            return true;
        }

        @Override
        public Boolean apply(Boolean state, Boolean event) {
            return state;
        }

        @Override
        public void receive(DurableContext<Perform, Boolean, Boolean> ctx, Perform perform) throws IOException {
            for (String word : perform.what().split(" ", -1)) {
                switch (word) {
                    case "start", "restart" ->
                        flows.start("run", word, RunOptions.defaults().tag("by", "clerk"));
                    case "cancel" -> assertThat(flows.get("run").cancel()).isTrue();
                    case "crash" -> throw new IOException("crash");
                    default -> assertThat(flows.get("run").signal("go", word)).isTrue();
                }
            }
            perform.done().send(null);
        }
    }

    @BeforeEach
    void registerTypes() {
        flows = register((flow, _) -> flow.awaitSignal("go", String.class, DAYS).orElseThrow());
        clerk = durable.entities(EntityType.of("clerk", Perform.class, Boolean.class, Boolean.class, Clerk::new))
                .get("c");
    }

    private void perform(String what) {
        clerk.call(done -> new Perform(what, done));
    }

    @Test
    void aSignalAndACancelGoWithTheTurnOrNotAtAll() {
        perform("start");
        assertThatThrownBy(() -> perform("lost cancel crash")).isInstanceOf(AskException.class);
        perform("kept");

        assertThat(flows.get("run").result(PATIENCE)).isEqualTo("kept");
        assertThat(flows.find("by", "clerk", 9)).hasSize(1);
    }

    /** D10. */
    @Test
    void theyGoWithTheApplicationsTransactionOrNotAtAll() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("store.db"))) {
            connection.setAutoCommit(false);
            for (String id : List.of("rolled back", "committed")) {
                durable.within(connection, () -> {
                    Run<String> run = flows.start(id, "");
                    assertThat(run.signal("go", "sent")).isTrue();
                    assertThatThrownBy(() -> run.result(PATIENCE)).hasMessageContaining("transaction");
                });
                if (id.equals("committed")) {
                    connection.commit();
                } else {
                    connection.rollback();
                }
            }
        }

        assertThat(flows.get("committed").result(PATIENCE)).isEqualTo("sent");
        assertThatThrownBy(() -> flows.get("rolled back").status()).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void whatTheRunRefusesIsAStoredDeadLetter() {
        perform("early cancel start restart cancel late");

        assertThat(failureOf(flows.get("run")).isCancelled()).isTrue();
        assertThat(durable.entities(flows.type()).deadLetters(0, 9))
                .extracting(StoredDeadLetter::reason)
                .containsExactly(
                        "The run \"run\" refused the signal \"go\", as it does not exist",
                        "The run \"run\" cannot be cancelled, as it does not exist",
                        "The run \"run\" was started with another input",
                        "The run \"run\" refused the signal \"go\", as it has ended");
    }
}
