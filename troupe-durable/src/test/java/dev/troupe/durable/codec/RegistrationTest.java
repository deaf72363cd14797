package dev.troupe.durable.codec;

import static dev.troupe.durable.codec.References.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.records.StoredName;
import dev.troupe.durable.records.StoredVersion;
import dev.troupe.durable.records.Upcaster;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** D8: a type that would not come back equal is refused when it is registered, and the field is named. */
class RegistrationTest {
    private static void assertRefused(Class<?> type, String... words) {
        assertThatThrownBy(() -> Codec.forMessages(type))
                .isInstanceOf(CodecException.class)
                .hasMessageStartingWith("Cannot register " + type.getSimpleName())
                .hasMessageContainingAll(words);
    }

    record Box<T>(T content) {}

    sealed interface Leaky {}

    non-sealed interface Anyone extends Leaky {}

    record Nest<T>(Nest<List<T>> inner) {}

    @Test
    @SuppressWarnings("ArrayRecordComponent") // what is being refused
    void aFieldThatWouldNotComeBackEqualIsNamed() {
        record Untyped(Object any) {}
        record Deep(List<Map<String, Optional<Untyped>>> all) {}
        record Wild(List<?> items) {}
        record Open(Runnable task) {}
        record Partly(Leaky value) {}
        record Plain(Date when) {}
        record Ints(int[] values) {}
        record Bag(Collection<String> items) {}
        record Queued(ArrayDeque<String> items) {}
        record ByBytes(Map<byte[], String> index) {}
        record Unsorted(SortedSet<Box<String>> boxes) {}
        record Endless(Nest<String> nest) {}
        record Ask(Reply<Thread> reply) {}

        assertRefused(Deep.class, "field Untyped.any", "Object");
        assertRefused(Wild.class, "field Wild.items", "type arguments");
        assertRefused(Box.class, "field Box.content");
        assertRefused(Open.class, "field Open.task", "not sealed");
        assertRefused(Partly.class, "field Partly.value", "Anyone");
        assertRefused(Plain.class, "field Plain.when", "Date");
        assertRefused(Ints.class, "field Ints.values", "use a List");
        assertRefused(Bag.class, "field Bag.items", "a List, a Set or a Map");
        assertRefused(Queued.class, "field Queued.items");
        assertRefused(ByBytes.class, "field ByBytes.index", "identity");
        assertRefused(Unsorted.class, "field Unsorted.boxes", "Comparable");
        assertRefused(Endless.class, "field Nest.inner", "without end");
        assertRefused(Ask.class, "field Ask.reply", "Thread");
    }

    @Test
    void eventsAndStateHoldOnlyDurableAddresses() {
        record Fine(Set<DurablePid<String>> peers) {}
        record WithPid(List<Pid<String>> peers) {}
        record WithReply(Reply<String> reply) {}

        assertThat(Codec.forData(Fine.class, DurablePid.class).name()).isEqualTo("Fine");
        assertThatThrownBy(() -> Codec.forData(WithPid.class, DurablePid.class))
                .hasMessageContainingAll("field WithPid.peers", "DurablePid");
        assertThatThrownBy(() -> Codec.forData(WithReply.class, DurablePid.class))
                .hasMessageContainingAll("field WithReply.reply", "DurablePid");
    }

    sealed interface Clash {
        interface Orders {
            record Created() implements Clash {}
        }

        interface Users {
            record Created() implements Clash {}
        }
    }

    @Test
    void twoThingsWithOneStoredNameAreRefused() {
        record Fields(int a, @StoredName("a") int b) {}
        enum Constants {
            A,
            @StoredName("A")
            B
        }
        record Unversioned(long cents) {
            @StoredName("Unversioned")
            record Old(int dollars) {}

            @Upcaster
            @SuppressWarnings("UnusedMethod") // found by reflection
            static Unversioned from(Old old) {
                return new Unversioned(old.dollars * 100L);
            }
        }

        assertRefused(Clash.class, "Orders$Created", "Users$Created", "both stored as \"Created\"");
        assertRefused(Fields.class, "Fields.a and Fields.b");
        assertRefused(Constants.class, "Constants.A and Constants.B");
        assertRefused(Unversioned.class, "both stored as \"Unversioned\"", "@StoredVersion");
    }

    @Test
    void typesWithOneNameInDifferentFieldsCannotBeConfused() {
        record Both(Clash.Orders.Created order, Clash.Users.Created user) {}
        Codec<Both> codec = Codec.forMessages(Both.class);
        var both = new Both(new Clash.Orders.Created(), new Clash.Users.Created());
        assertThat(codec.decode(codec.encode(both, NONE), NONE)).isEqualTo(both);
    }

    @StoredVersion(2)
    sealed interface VersionedParent {
        record Child() implements VersionedParent {}
    }

    @Test
    void misusedAnnotationsAreRefused() {
        @StoredName("a@2")
        record BadName() {}
        @StoredVersion(0)
        record BadVersion() {}
        record BadUpcaster() {
            @Upcaster
            @SuppressWarnings("UnusedMethod") // found by reflection
            static String from(BadName old) {
                return old.toString();
            }
        }

        assertRefused(BadName.class, "no @");
        assertRefused(BadVersion.class, "1 or more");
        assertRefused(BadUpcaster.class, "BadUpcaster.from", "return a BadUpcaster");
        assertRefused(VersionedParent.class, "belongs on the record");
    }

    @Test
    void aClosedModuleIsToldWhichLineToAdd(@TempDir Path dir) throws Exception {
        Path classes = dir.resolve("classes");
        Path module = Files.writeString(dir.resolve("module-info.java"), "module shop { opens shop.open; }");
        Path closed = Files.writeString(dir.resolve("Closed.java"), "package shop.closed; record Closed(int n) {}");
        Path open = Files.writeString(dir.resolve("Open.java"), "package shop.open; record Open(int n) {}");
        String[] arguments = {
            "-proc:none", "-d", classes.toString(), module.toString(), closed.toString(), open.toString()
        };
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        ModuleLayer boot = ModuleLayer.boot();
        ClassLoader loader = boot.defineModulesWithOneLoader(
                        boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("shop")), null)
                .findLoader("shop");

        assertRefused(loader.loadClass("shop.closed.Closed"), "\"opens shop.closed;\"", "module-info.java of shop");
        assertThat(Codec.forMessages(loader.loadClass("shop.open.Open")).name()).isEqualTo("Open");
    }
}
