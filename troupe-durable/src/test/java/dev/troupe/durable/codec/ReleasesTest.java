package dev.troupe.durable.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Reply;
import dev.troupe.durable.records.Skippable;
import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** D6 and C5: what one release makes of the values of another. */
@SuppressWarnings({"SameNameButDifferent", "UnusedMethod"}) // each release has its own records, which the codec calls
class ReleasesTest {
    interface Old {
        enum Tier {
            BASIC,
            GOLD,
            PLATINUM
        }

        record Plan(Set<Tier> tiers, List<Map<Tier, Integer>> prices) {}

        record Paid(long amount) {}

        record Ask(Reply<Paid> reply) {}

        record Wrapped(List<Paid> all) {}

        sealed interface Event {
            record Opened() implements Event {}
        }
    }

    interface New {
        @StoredVersion(2)
        enum Tier {
            BASIC,
            GOLD;

            @Upcaster
            static Tier from(Old.Tier old) {
                return old == Old.Tier.BASIC ? BASIC : GOLD;
            }
        }

        record Plan(Set<Tier> tiers, List<Map<Tier, Integer>> prices) {}

        @StoredVersion(2)
        record Paid(long amount) {
            @Upcaster
            static Paid from(Old.Paid old) {
                return new Paid(old.amount() * 100);
            }
        }

        record Wrapped(List<Paid> all) {}

        sealed interface Event {
            record Opened(String by) implements Event {}

            record Closed() implements Event {}
        }
    }

    @SuppressWarnings("unchecked") // the codec is made from the value's own class
    private static byte[] encode(Object value) {
        return Codec.forMessages((Class<Object>) value.getClass()).encode(value, References.NONE);
    }

    private static <T> @Nullable T read(Object value, Class<T> as) {
        return Codec.forMessages(as).decode(encode(value), References.NONE);
    }

    private static long meaning(Class<?> type) {
        return Codec.forMessages(type).meaning();
    }

    @Test
    void anUpcasterMayMapTwoValuesToOne() {
        var prices = new TreeMap<>(Map.of(Old.Tier.BASIC, 1, Old.Tier.GOLD, 2, Old.Tier.PLATINUM, 3));
        assertThat(read(new Old.Plan(EnumSet.allOf(Old.Tier.class), List.of(prices)), New.Plan.class))
                .isEqualTo(new New.Plan(
                        EnumSet.allOf(New.Tier.class), List.of(Map.of(New.Tier.BASIC, 1, New.Tier.GOLD, 3))));
    }

    @Test
    void theMeaningChangesWithAVersionAtAnyDepthButNotWithASubtypeOrAField() {
        assertThat(meaning(New.Wrapped.class)).isNotEqualTo(meaning(Old.Wrapped.class));
        assertThat(meaning(New.Event.class)).isEqualTo(meaning(Old.Event.class));
    }

    interface Moved {
        @StoredVersion(2)
        record Paid(long amount) {
            @Upcaster
            static Paid from(Old.Paid old) {
                return new Paid(old.amount() * 100);
            }
        }
    }

    interface Corrected {
        @StoredVersion(2)
        record Paid(long amount) {
            @Upcaster
            static Paid from(Old.Paid old) {
                return new Paid(old.amount() * 1000);
            }
        }
    }

    @Test
    void theMeaningChangesWithTheCodeOfAnUpcasterOrAConstructor() {
        interface Plain {
            record Named(String name) {}
        }
        record Named(String name) {
            Named {
                name = name.toLowerCase(Locale.ROOT);
            }
        }
        assertThat(meaning(New.Paid.class))
                .isEqualTo(meaning(Moved.Paid.class))
                .isNotEqualTo(meaning(Corrected.Paid.class));
        assertThat(meaning(Named.class)).isNotEqualTo(meaning(Plain.Named.class));
    }

    interface Wrong {
        interface Money {
            BigDecimal RATE = new BigDecimal("1");

            static long toCents(long dollars) {
                return RATE.longValue() * dollars;
            }
        }

        record Paid(long amount) {
            public Paid {
                amount = Money.toCents(amount);
            }
        }
    }

    interface Right {
        interface Money {
            BigDecimal RATE = new BigDecimal("100");

            static long toCents(long dollars) {
                return RATE.longValue() * dollars;
            }
        }

        record Paid(long amount) {
            public Paid {
                amount = Money.toCents(amount);
            }
        }
    }

    @Test
    void theMeaningChangesWithAStaticFieldOfAHelperClass() {
        assertThat(meaning(Right.Paid.class)).isNotEqualTo(meaning(Wrong.Paid.class));
    }

    @Test
    void anUnknownFieldSubtypeConstantOrVersionIsBlamedOnANewerRelease() {
        enum Tier {
            DIAMOND
        }
        Map.<Object, Class<?>>of(
                        new New.Event.Opened("ann"),
                        Old.Event.class,
                        new New.Event.Closed(),
                        Old.Event.class,
                        Tier.DIAMOND,
                        Old.Tier.class,
                        new New.Wrapped(List.of(new New.Paid(1))),
                        Old.Wrapped.class)
                .forEach((value, older) -> assertThatThrownBy(() -> read(value, older))
                        .isInstanceOf(NewerReleaseException.class)
                        .hasMessageContaining("a newer release wrote the value"));
    }

    @Test
    void damageAndAMissingUpcasterAreNotBlamedOnANewerRelease() {
        @StoredVersion(2)
        record Paid(long amount) {}

        byte[] whole = encode(new Paid(1));
        assertThatThrownBy(() -> read(new Old.Paid(1), Paid.class))
                .isExactlyInstanceOf(CodecException.class)
                .hasMessageContaining("earlier version");
        assertThatThrownBy(() ->
                        Codec.forMessages(Paid.class).decode(Arrays.copyOf(whole, whole.length - 1), References.NONE))
                .isExactlyInstanceOf(CodecException.class);
    }

    @Test
    void aSkippableFieldIsSkippedByAnOlderReleaseAndReadWithOrWithoutItsMark() {
        record Paid(@Skippable List<Old.Tier> tiers, long amount) {}
        @StoredName("Paid")
        record Unmarked(List<Old.Tier> tiers, long amount) {}

        var tiers = List.of(Old.Tier.GOLD);
        assertThat(read(new Paid(tiers, 5), Old.Paid.class)).isEqualTo(new Old.Paid(5));
        assertThat(read(new Paid(tiers, 5), Unmarked.class)).isEqualTo(new Unmarked(tiers, 5));
        assertThat(read(new Unmarked(tiers, 5), Paid.class)).isEqualTo(new Paid(tiers, 5));
    }

    @Test
    void anOlderAskerSkipsTheNewFieldsOfAReplyButNoticesARename() {
        record Paid(String currency, long amount) {}
        @StoredName("Paid")
        record Renamed(long cents) {}

        Codec<Object> answers = Codec.forMessages(Old.Ask.class).answers("Ask").getFirst();
        assertThat(answers.decode(encode(new Paid("EUR", 5)), References.NONE)).isEqualTo(new Old.Paid(5));
        assertThatThrownBy(() -> answers.decode(encode(new Renamed(5)), References.NONE))
                .hasMessageContaining("no field \"cents\"");
    }
}
