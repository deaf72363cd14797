package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Reply;
import dev.troupe.durable.records.Skippable;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** C5: whether the previous release could read what the next one would write. */
@SuppressWarnings("SameNameButDifferent") // each release has its own records
class RollbackTest extends OnBothStores {
    interface Running {
        record Ask(Reply<Total> reply) {}

        record Total(long cents) {}

        enum Tier {
            BASIC
        }

        sealed interface Event {
            record Paid(int cents, Map<Tier, List<Event>> parts) implements Event {}

            record Closed() implements Event {}
        }
    }

    interface Safe {
        record Ask(Reply<Total> reply) {}

        record Total(long cents, String currency) {}

        sealed interface Event {
            record Paid(
                    int cents,
                    TreeMap<Running.Tier, List<Event>> parts,
                    @Skippable String note) implements Event {}
        }
    }

    interface Unsafe {
        record Ask(Reply<Running.Total> reply, String by) {}

        enum Tier {
            BASIC,
            GOLD
        }

        sealed interface Event {
            record Paid(long cents, Map<Tier, List<Event>> parts) implements Event {}

            @StoredVersion(2)
            record Closed() implements Event {
                @Upcaster
                static Closed from(Running.Event.Closed old) {
                    return new Closed();
                }
            }
        }
    }

    @Test
    void namesEachChangeThatThePreviousReleaseCouldNotRead() {
        var running = type(Running.Ask.class, Running.Event.class);
        assertThat(Durable.verifyRollback(store.store(), running))
                .singleElement()
                .asString()
                .contains("no release has recorded");
        durable.entities(running);
        eventually(
                () -> assertThat(Durable.verifyRollback(store.store(), running)).isEmpty());

        assertThat(Durable.verifyRollback(store.store(), type(Safe.Ask.class, Safe.Event.class)))
                .isEmpty();
        assertThat(Durable.verifyRollback(store.store(), type(Unsafe.Ask.class, Unsafe.Event.class)))
                .containsExactlyInAnyOrder(
                        "account: Ask.by is a new field that is not @Skippable",
                        "account: Closed@2 is a new subtype or version",
                        "account: Paid.cents has changed from int to long",
                        "account: Tier.GOLD is a new constant");
    }

    private static <T, E> EntityType<T> type(Class<T> messages, Class<E> events) {
        return EntityType.of("account", messages, events, Long.class, () -> {
            throw new AssertionError("No entity runs");
        });
    }
}
