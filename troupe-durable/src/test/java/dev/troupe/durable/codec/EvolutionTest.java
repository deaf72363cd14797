package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** D6: after a change to a type, what was stored either reads rightly or fails by name. */
class EvolutionTest {
    interface Before {
        record Paid(int amount, String by) {}

        enum Color {
            RED,
            GREEN
        }

        record Box<T>(T content) {}
    }

    private static final Before.Paid PAID = new Before.Paid(5, "ann");

    private static <A, B> B reread(Class<A> from, A value, Class<B> to) {
        return Codec.forMessages(to).decode(Codec.forMessages(from).encode(value, NONE), NONE);
    }

    private static <B> B paidAs(Class<B> type) {
        return reread(Before.Paid.class, PAID, type);
    }

    private static long fingerprint(Class<?> type) {
        return Codec.forMessages(type).fingerprint();
    }

    @Test
    void aMovedRecordWithReorderedFieldsReads() {
        record Paid(String by, int amount) {}
        assertThat(paidAs(Paid.class)).isEqualTo(new Paid("ann", 5));
        assertThat(fingerprint(Paid.class)).isEqualTo(fingerprint(Before.Paid.class));
    }

    @Test
    void addedFieldsReadAsZeroEmptyOrNull() {
        record Paid(
                int amount,
                String by,
                long fee,
                boolean late,
                Optional<String> memo,
                List<String> tags,
                Set<Long> ids,
                Map<String, Long> parts,
                Long boxed,
                String currency) {
            Paid {
                currency = Objects.requireNonNullElse(currency, "EUR");
            }
        }
        assertThat(paidAs(Paid.class))
                .isEqualTo(new Paid(5, "ann", 0, false, Optional.empty(), List.of(), Set.of(), Map.of(), null, "EUR"));
        assertThat(fingerprint(Paid.class)).isNotEqualTo(fingerprint(Before.Paid.class));
    }

    @Test
    void aRenamedOrRemovedFieldFailsEvenWhenItHeldZero() {
        @StoredName("Paid")
        record Renamed(int cents, String by) {}
        @StoredName("Paid")
        record Removed(int amount) {}
        var zero = new Before.Paid(0, null);
        assertThatThrownBy(() -> reread(Before.Paid.class, zero, Renamed.class))
                .hasMessageContainingAll("has no field \"amount\"", "@StoredName");
        assertThatThrownBy(() -> reread(Before.Paid.class, zero, Removed.class))
                .hasMessageContainingAll("has no field \"by\"", "@Upcaster");
    }

    @Test
    void aRenamedTypeFailsUntilItHasItsStoredName() {
        record Settled(int amount, String by) {}
        @StoredName("Paid")
        record Named(@StoredName("amount") int cents, String by) {}
        assertThatThrownBy(() -> paidAs(Settled.class))
                .hasMessageContaining("no type of Settled is stored as \"Paid\"");
        assertThat(paidAs(Named.class)).isEqualTo(new Named(5, "ann"));
        assertThat(reread(Named.class, new Named(5, "ann"), Before.Paid.class)).isEqualTo(PAID);
    }

    @Test
    void enumConstantsGoByName() {
        enum Color {
            BLUE,
            @StoredName("RED")
            CRIMSON
        }
        assertThat(reread(Before.Color.class, Before.Color.RED, Color.class)).isEqualTo(Color.CRIMSON);
        assertThatThrownBy(() -> reread(Before.Color.class, Before.Color.GREEN, Color.class))
                .hasMessageContaining("Color has no constant \"GREEN\"");
    }

    @Test
    void aTypeMayWidenButNeverLosesAnything() {
        assertThat(reread(int.class, 5, Long.class)).isEqualTo(5L);
        assertThat(reread(float.class, 0.1f, double.class)).isEqualTo((double) 0.1f);
        assertThat(reread(long.class, 5L, BigDecimal.class)).isEqualTo(BigDecimal.valueOf(5));
        assertThatThrownBy(() -> reread(long.class, 1L << 31, int.class)).hasMessageContaining("outside the range");
        assertThatThrownBy(() -> reread(double.class, 0.1, float.class)).hasMessageContaining("lose digits");
        assertThatThrownBy(() -> reread(BigDecimal.class, BigDecimal.ONE, double.class))
                .hasMessageContaining("lose digits");
        assertThatThrownBy(() -> reread(double.class, 1.5, BigDecimal.class)).hasMessageContaining("no decimal scale");
        assertThatThrownBy(() -> reread(double.class, 1.5, long.class)).hasMessageContaining("found a fraction");
        assertThatThrownBy(() -> reread(String.class, "5", int.class)).hasMessageContaining("found text");
        assertThatThrownBy(() -> reread(Integer.class, null, int.class)).hasMessageContaining("found null");
    }

    sealed interface Event {
        @StoredVersion(3)
        record Paid(long cents) implements Event {
            @Upcaster
            static Paid from(Before.Paid old) {
                return from(new PaidV2(old.amount()));
            }

            @Upcaster
            static Paid from(PaidV2 old) {
                return new Paid(old.dollars() * 100);
            }
        }

        record Painted(String color) implements Event {}

        @StoredName("Paid")
        @StoredVersion(2)
        record PaidV2(long dollars) {}

        @Upcaster
        static Event from(Before.Color old) {
            return old == Before.Color.RED ? new Painted("#f00") : null;
        }
    }

    @Test
    void upcastersReadEarlierVersionsAndRemovedTypes() {
        assertThat(paidAs(Event.class)).isEqualTo(new Event.Paid(500));
        assertThat(paidAs(Event.Paid.class)).isEqualTo(new Event.Paid(500));
        assertThat(reread(Event.PaidV2.class, new Event.PaidV2(7), Event.class)).isEqualTo(new Event.Paid(700));
        assertThat(reread(Event.class, new Event.Paid(7), Event.class)).isEqualTo(new Event.Paid(7));
        assertThat(reread(Before.Color.class, Before.Color.RED, Event.class)).isEqualTo(new Event.Painted("#f00"));
        assertThat(Codec.forMessages(Event.class).nameOf(new Event.Paid(1))).isEqualTo("Paid");
    }

    @StoredVersion(2)
    record Box<T>(List<T> contents) {
        @Upcaster
        static <U> Box<U> from(Before.Box<U> old) {
            return new Box<>(List.of(old.content()));
        }
    }

    @Test
    void upcastersApplyInsideOtherValuesAndToGenericRecords() {
        @StoredName("Log")
        record Old(Map<String, Before.Box<Before.Paid>> entries) {}
        record Log(Map<String, Box<Event>> entries) {}
        assertThat(reread(Old.class, new Old(Map.of("a", new Before.Box<>(PAID))), Log.class))
                .isEqualTo(new Log(Map.of("a", new Box<>(List.of(new Event.Paid(500))))));
    }

    @Test
    void anotherVersionIsNeverReadAsThisOne() {
        @StoredVersion(2)
        record Paid(int amount, String by) {}
        assertThatThrownBy(() -> paidAs(Paid.class)).hasMessageContainingAll("stored as \"Paid\"", "@Upcaster");
        assertThatThrownBy(() -> reread(Paid.class, new Paid(1, ""), Before.Paid.class))
                .hasMessageContaining("\"Paid@2\"");
        assertThat(fingerprint(Paid.class)).isNotEqualTo(fingerprint(Before.Paid.class));
    }

    @Test
    void anUpcasterCannotDropAnEvent() {
        assertThatThrownBy(() -> reread(Before.Color.class, Before.Color.GREEN, Event.class))
                .hasMessageContaining("the upcaster of Color returned null");
    }

    @Test
    void aConstructorThatRefusesOldDataIsTheCause() {
        record Paid(int amount, String by, String currency) {
            Paid {
                Objects.requireNonNull(currency, "currency");
            }
        }
        var current = new Paid(5, "ann", "EUR");
        assertThat(reread(Paid.class, current, Paid.class)).isEqualTo(current);
        assertThatThrownBy(() -> paidAs(Paid.class))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("the constructor of Paid threw")
                .hasCauseInstanceOf(NullPointerException.class);
    }
}
