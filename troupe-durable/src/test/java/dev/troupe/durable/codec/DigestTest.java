package dev.troupe.durable.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.records.Skippable;
import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** D4: a retry is compared in the fields that its records had when the id was stored. */
class DigestTest {
    interface Old {
        record Line(String sku, int count) {}

        record Order(long cents, Set<Old.Line> lines) {}
    }

    interface New {
        record Line(String sku, int count, @Nullable String unit) {
            public Line {
                unit = unit == null ? "piece" : unit;
            }
        }

        record Order(
                long cents, Set<New.Line> lines, @Nullable String currency, List<String> tags) {
            public Order {
                currency = currency == null ? "EUR" : currency;
            }
        }
    }

    private static final Old.Order OLD = new Old.Order(5, Set.of(new Old.Line("a", 1), new Old.Line("b", 0)));

    private static New.Order newer(long cents, int countOfB, @Nullable String unit, String... tags) {
        return new New.Order(
                cents, Set.of(new New.Line("a", 1, unit), new New.Line("b", countOfB, unit)), null, List.of(tags));
    }

    @SuppressWarnings("unchecked") // the codec is made from the value's own class
    private static Codec<Object> codec(Object value) {
        return Codec.forMessages((Class<Object>) value.getClass());
    }

    private static byte[] digest(Object value) {
        return codec(value).digest(value);
    }

    private static boolean matches(byte[] digest, Object value) {
        return codec(value).matches(digest, value);
    }

    private static boolean same(Object stored, Object repeated) {
        return codec(repeated)
                .same(
                        codec(stored).encode(stored, References.NONE),
                        codec(repeated).encode(repeated, References.NONE),
                        References.NONE);
    }

    @Test
    void aRetrySurvivesFieldsAddedAtAnyDepthWhateverTheyHold() {
        for (var retry : List.of(newer(5, 0, null), newer(5, 0, "kg", "gift"))) {
            assertThat(matches(digest(OLD), retry)).isTrue();
            assertThat(same(OLD, retry)).isTrue();
        }
        assertThat(digest(OLD)).hasSize(17 + 4 * 3);
    }

    @Test
    void aFieldThatExistedIsComparedEvenIfItWasZero() {
        for (var other : List.of(newer(6, 0, null), newer(5, 7, null))) {
            assertThat(matches(digest(OLD), other)).isFalse();
            assertThat(codec(other).needsNewerRelease(digest(OLD), other)).isFalse();
            assertThat(same(OLD, other)).isFalse();
        }
        assertThat(matches(digest(newer(5, 0, null)), newer(5, 0, null, "gift")))
                .isFalse();
        assertThat(same(newer(5, 0, null), newer(5, 0, "kg"))).isFalse();
    }

    @Test
    void aDigestOfFormat1MatchesOnlyWhatItsMessageReadsAsToday() {
        byte[] stored = Arrays.copyOf(digest(OLD), 16);
        assertThat(matches(stored, OLD)).isTrue();
        assertThat(matches(stored, newer(5, 0, null))).isTrue();
        assertThat(matches(stored, newer(5, 7, null))).isFalse();
        assertThat(matches(stored, newer(5, 0, "kg"))).isFalse();
    }

    @Test
    void anOlderReleaseLeavesANewerDigestToANewerRelease() {
        byte[] stored = digest(newer(5, 0, null));
        assertThat(matches(stored, OLD)).isFalse();
        assertThat(codec(OLD).needsNewerRelease(stored, OLD)).isTrue();
    }

    @Test
    void anOlderReleaseComparesAllButTheSkippableFieldsThatItLacks() {
        interface First {
            record Pay(long cents, @Skippable String note) {}
        }
        record Pay(
                long cents,
                @Skippable String note,
                @Skippable String source) {}

        byte[] stored = digest(new Pay(5, "rent", "web"));
        assertThat(matches(stored, new First.Pay(5, "rent"))).isTrue();
        assertThat(matches(stored, new First.Pay(5, "food"))).isFalse();
        assertThat(matches(stored, new First.Pay(6, "rent"))).isFalse();
        assertThat(matches(stored, new Pay(5, "rent", "app"))).isFalse();
    }

    @Test
    void aDamagedDigestMatchesNothing() {
        byte[] stored = digest(OLD);
        for (int length = 0; length < stored.length; length++) {
            assertThat(matches(Arrays.copyOf(stored, length), newer(6, 0, null)))
                    .isFalse();
        }
    }

    @StoredVersion(2)
    record Paid(long cents) {
        @StoredName("Paid")
        record V1(long dollars) {}

        @Upcaster
        static Paid from(V1 old) {
            return new Paid(old.dollars() * 100);
        }
    }

    @Test
    void aStoredValueOfAnEarlierVersionIsComparedAsItReadsToday() {
        assertThat(same(new Paid.V1(2), new Paid(200))).isTrue();
        assertThat(same(new Paid.V1(2), new Paid(2))).isFalse();
        assertThat(matches(digest(new Paid.V1(2)), new Paid(2))).isFalse();
    }
}
