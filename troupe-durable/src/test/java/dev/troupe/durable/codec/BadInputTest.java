package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.troupe.durable.records.StoredName;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** C4, D6: what is past a limit or malformed fails only its own call, by name and in bounded memory. */
class BadInputTest {
    record L(L n) {}

    private static final String START_L = "a1614ca1616e"; // {"L": {"n":
    private static final String START_W = "a16157a16176"; // {"W": {"v":

    private static void assertUndecodable(Class<?> type, String hex, String words) {
        assertThatThrownBy(() -> Codec.forMessages(type).decode(HexFormat.of().parseHex(hex), NONE))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining(words);
    }

    private static L chain(int depth) {
        return depth == 0 ? null : new L(chain(depth - 1));
    }

    @Test
    void theSizeLimitIsExactAndTheSameBothWays() {
        Codec<String> codec = Codec.forMessages(String.class);
        String largest = "x".repeat(Codec.MAX_BYTES - 5);
        byte[] bytes = codec.encode(largest, NONE);
        assertThat(bytes).hasSize(Codec.MAX_BYTES);
        assertThat(largest.equals(codec.decode(bytes, NONE))).isTrue();
        assertThatThrownBy(() -> codec.encode(largest + "x", NONE)).hasMessageContaining("limit of 4194304 bytes");
        assertThatThrownBy(() -> codec.maxBytes(100).decode(bytes, NONE)).hasMessageContaining("limit of 100 bytes");
        assertThatThrownBy(() -> codec.maxBytes(100).decodeAll(bytes, NONE)).hasMessageContaining("limit of 100 bytes");
        assertThat(codec.maxBytes(Integer.MAX_VALUE).encode(largest + "x", NONE))
                .hasSize(Codec.MAX_BYTES + 1);
    }

    @Test
    void anEnormousValueIsRefusedWithoutBeingWrittenOut() {
        record W(List<String> v) {}
        Codec<W> codec = Codec.forMessages(W.class);
        var enormous = new W(Collections.nCopies(Integer.MAX_VALUE, "x".repeat(1000)));
        assertThatThrownBy(() -> codec.encode(enormous, NONE)).hasMessageContainingAll("field W.v", "limit");
        assertThatThrownBy(() -> codec.digest(enormous)).hasMessageContaining("limit");
        assertThat(codec.decode(codec.encode(new W(List.of("a")), NONE), NONE)).isEqualTo(new W(List.of("a")));
    }

    @Test
    void theDepthLimitIsExactAndTheSameBothWays() {
        Codec<L> codec = Codec.forMessages(L.class);
        assertThat(codec.decode(codec.encode(chain(Codec.MAX_DEPTH), NONE), NONE))
                .isEqualTo(chain(Codec.MAX_DEPTH));
        assertThatThrownBy(() -> codec.encode(chain(Codec.MAX_DEPTH + 1), NONE))
                .hasMessage("Cannot encode L: field L.n: it is nested deeper than the limit of 256 levels");
        assertUndecodable(L.class, START_L.repeat(Codec.MAX_DEPTH + 1) + "f6", "limit of 256 levels");
        assertUndecodable(BigDecimal.class, "c482".repeat(100_000), "decimal fraction");
    }

    @Test
    void aCycleIsTooDeep() {
        record Node(List<Node> next) {}
        var node = new Node(new ArrayList<>());
        node.next().add(node);
        assertThatThrownBy(() -> Codec.forMessages(Node.class).encode(node, NONE))
                .hasMessageContaining("256 levels");
    }

    @Test
    void aFloodOfEmptyCollectionsIsRefusedBothWays() {
        record W(List<Map<Long, Long>> v) {}
        var flood = new W(Collections.nCopies(1 << 20, Map.of()));
        assertThatThrownBy(() -> Codec.forMessages(W.class).encode(flood, NONE))
                .hasMessageContaining("limit of 1048576");
        assertUndecodable(W.class, START_W + "9f" + "80".repeat(1 << 20) + "ff", "limit of 1048576");
    }

    @Test
    void aClaimedLengthAllocatesNothing() {
        record W(List<Long> v) {}
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Map.of(String.class, "7a7ffffff041", byte[].class, "5a7ffffff041", W.class, START_W + "9a7ffffff001")
                .forEach((type, hex) -> {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    assertUndecodable(type, hex, "end-of-input");
                    assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                            .isLessThan(16 << 20);
                });
    }

    @Test
    void malformedRecordsAreRefused() {
        record W(Set<Long> v) {}
        @StoredName("W")
        record Index(Map<Long, Long> v) {}
        assertUndecodable(L.class, "", "the end of the input");
        assertUndecodable(L.class, START_L + "f6" + "c1", "1 bytes follow");
        assertUndecodable(L.class, "a1614ca2616ef6616ef6", "field L.n: it occurs twice");
        assertUndecodable(L.class, "a2614ca0614ca0", "expected the end of a record");
        assertUndecodable(L.class, START_L + "f7", "expected a record");
        assertUndecodable(L.class, "d90100" + START_L + "f6", "string references");
        assertUndecodable(W.class, START_W + "820101", "an element twice");
        assertUndecodable(Index.class, START_W + "82820101820102", "a key twice");
        assertUndecodable(String.class, "62c328", "UTF-8");
        assertUndecodable(long.class, "1bffffffffffffffff", "outside the range");
    }

    @Test
    void aClassNameInTheInputIsOnlyAnUnknownName() {
        assertUndecodable(
                L.class,
                "a170" + HexFormat.of().formatHex("java.lang.Thread".getBytes(UTF_8)) + "a0",
                "no type of L is stored as \"java.lang.Thread\"");
    }

    @Test
    void aNameFromTheInputCannotForgeOrFloodALogLine() {
        assertUndecodable(L.class, "a17903e8" + "0a".repeat(1000) + "a0", "\"" + "?".repeat(300) + "...\"");
    }

    @Test
    void aCollectionWhoseRulesCannotBeStoredIsRefused() {
        record W(SortedSet<String> names, Map<String, String> index) {}
        Codec<W> codec = Codec.forMessages(W.class);
        assertThatThrownBy(() -> codec.encode(new W(new TreeSet<>(String.CASE_INSENSITIVE_ORDER), Map.of()), NONE))
                .hasMessageContainingAll("field W.names", "comparator");
        assertThatThrownBy(() -> codec.encode(new W(null, new TreeMap<>(String.CASE_INSENSITIVE_ORDER)), NONE))
                .hasMessageContainingAll("field W.index", "comparator");
        assertThatThrownBy(() -> codec.encode(new W(null, new IdentityHashMap<>()), NONE))
                .hasMessageContainingAll("field W.index", "IdentityHashMap");
    }
}
