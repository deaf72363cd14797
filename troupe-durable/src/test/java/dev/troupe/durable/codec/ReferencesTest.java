package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** C1, C4, D4: the caller decides what an address or a reply is, knowing what the field declared. */
class ReferencesTest {
    sealed interface Msg {}

    record Join(Pid<? super Msg> peer, Pid<?> watched, DurablePid<String> account) implements Msg {}

    record Query(String text, Reply<List<Long>> reply, Optional<Reply<Void>> done) implements Msg {}

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // a stand-in for any Pid or Reply
    private static <R> R reference(Class<?> type, String path) {
        return (R) Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> switch (method.getName()) {
                    case "equals" -> System.identityHashCode(self) == System.identityHashCode(arguments[0]);
                    case "hashCode" -> System.identityHashCode(self);
                    default -> path;
                });
    }

    /** Stands for each reference by its place in a list, and notes what it is told. */
    private static final class Table implements References {
        final List<Object> references = new ArrayList<>();
        final List<PidType> pidTypes = new ArrayList<>();
        final List<String> answerTypes = new ArrayList<>();

        private byte[] add(Object reference) {
            references.add(reference);
            return new byte[] {(byte) (references.size() - 1)};
        }

        @Override
        public byte[] writePid(Pid<?> pid, PidType declared) {
            pidTypes.add(declared);
            return add(pid);
        }

        @Override
        public Pid<?> readPid(byte[] bytes, PidType declared) {
            pidTypes.add(declared);
            return (Pid<?>) references.get(bytes[0]);
        }

        @Override
        public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
            // A hook may itself use a codec, in the middle of the outer value.
            assertThat(answers.encode(null, NONE)).containsExactly(0xf6);
            answerTypes.add(answers.name());
            return add(reply);
        }

        @Override
        public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
            answerTypes.add(answers.name());
            return (Reply<?>) references.get(bytes[0]);
        }
    }

    private final Codec<Msg> codec = Codec.forMessages(Msg.class);
    private final Table table = new Table();
    private final Join join = join("/c");
    private final Query query = query();

    private static Join join(String account) {
        return new Join(reference(Pid.class, "/a"), reference(Pid.class, "/b"), reference(DurablePid.class, account));
    }

    private static Query query() {
        return new Query("q", reference(Reply.class, "r"), Optional.of(reference(Reply.class, "d")));
    }

    @Test
    void theHookIsToldTheDeclaredTypesBothWays() {
        assertThat(codec.decode(codec.encode(join, table), table)).isEqualTo(join);
        assertThat(codec.decode(codec.encode(query, table), table)).isEqualTo(query);
        assertThat(table.pidTypes.stream().map(PidType::toString))
                .containsExactly("Pid<Msg>", "Pid<Object>", "Pid<String>", "Pid<Msg>", "Pid<Object>", "Pid<String>");
        assertThat(table.answerTypes).containsExactly("List<Long>", "Void", "List<Long>", "Void");
    }

    @Test
    void anAddressOfUnknownMessagesTravelsButHasNoCodec() {
        codec.encode(join, table);
        assertThatThrownBy(table.pidTypes.get(1)::messages).hasMessageContaining("Cannot register Object");
    }

    @Test
    void followingAddressesMakesNoEndOfCodecs() {
        codec.encode(join, table);
        PidType peer = table.pidTypes.getFirst();
        table.pidTypes.clear();
        peer.messages().encode(join, table);
        assertThat(table.pidTypes.getFirst()).isSameAs(peer);
        assertThat(peer.messages()).isSameAs(peer.messages());
    }

    @Test
    void eachReplyInAMessageHasItsOwnCodec() {
        Codec<Object> answers = codec.answers(query, query.reply());
        assertThat(answers.decode(answers.encode(List.of(1L), NONE), NONE)).isEqualTo(List.of(1L));
        assertThat(codec.answers(query, query.done().orElseThrow()).name()).isEqualTo("Void");
        assertThat(codec.answers(join, query.reply())).isNull();
        assertThatThrownBy(() -> answers.encode(List.of("text"), NONE)).isInstanceOf(CodecException.class);
    }

    @Test
    void aRefusedOrWrongReferenceFailsWithItsField() {
        assertThatThrownBy(() -> codec.encode(query, NONE))
                .hasMessage("Cannot encode Msg: field Query.reply: a Reply is not allowed here");
        byte[] bytes = codec.encode(join, table);
        table.references.set(2, join.peer());
        assertThatThrownBy(() -> codec.decode(bytes, table))
                .hasMessage("Cannot decode Msg: field Join.account: the address is not a DurablePid");
        table.references.clear();
        assertThatThrownBy(() -> codec.decode(bytes, table)).hasCauseInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aDigestLeavesOutRepliesAndTakesAddressesByPath() {
        assertThat(codec.digest(query())).isEqualTo(codec.digest(query));
        assertThat(codec.digest(join("/c"))).isEqualTo(codec.digest(join)).isNotEqualTo(codec.digest(join("/d")));
    }
}
