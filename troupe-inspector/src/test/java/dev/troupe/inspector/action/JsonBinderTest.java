package dev.troupe.inspector.action;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.codec.Declared;
import java.net.URI;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Currency;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.SortedSet;
import org.junit.jupiter.api.Test;

class JsonBinderTest {
    sealed interface Result<T> {}

    record Ok<V>(V value) implements Result<V> {}

    enum Late implements Result<Long> {
        SOON,
        NEVER
    }

    enum Lost implements Result<Long> {
        NEVER
    }

    record Scalars(Currency currency, URI uri, ZoneId zone, OptionalInt some, OptionalLong none) {}

    @SuppressWarnings("NonApiType") // records may declare these classes
    record Containers(
            SortedMap<Integer, String> sorted,
            ArrayList<String> list,
            EnumSet<Late> flags,
            EnumMap<Late, Boolean> byFlag,
            Map<Ok<Long>, String> byRecord) {}

    record Results(List<Result<Long>> all) {}

    record Floats(float f, double d) {}

    record Sorted(SortedSet<String> names) {}

    record Anything(Object any) {}

    private static Object bind(Class<?> type, String json) {
        var request = ActionRequest.parse(json.replace('\'', '"').getBytes(UTF_8));
        return JsonBinder.bind(request.fields(), Declared.of(type), "value");
    }

    @Test
    void whatARecordMayHoldIsBound() {
        assertThat(bind(Scalars.class, "{'currency':'EUR','uri':'a:b','zone':'Europe/Rome','some':3}"))
                .isEqualTo(new Scalars(
                        Currency.getInstance("EUR"),
                        URI.create("a:b"),
                        ZoneId.of("Europe/Rome"),
                        OptionalInt.of(3),
                        OptionalLong.empty()));
        assertThat(bind(
                        Containers.class,
                        "{'sorted':{'10':'a','9':'b'},'list':['x',null],'flags':['SOON'],'byFlag':{'NEVER':true},"
                                + "'byRecord':[[{'value':1},'one']]}"))
                .hasToString("Containers[sorted={9=b, 10=a}, list=[x, null], flags=[SOON], byFlag={NEVER=true},"
                        + " byRecord={Ok[value=1]=one}]");
        assertThat(bind(Results.class, "{'all':[{'@type':'Ok','value':7},'SOON','Lost.NEVER']}"))
                .isEqualTo(new Results(List.of(new Ok<>(7L), Late.SOON, Lost.NEVER)));
    }

    @Test
    void whatDoesNotFitIsRefusedByName() {
        refused(Floats.class, "{'f':1e60,'d':1}", "value.f");
        refused(Floats.class, "{'f':1e-60,'d':1}", "value.f");
        refused(Floats.class, "{'f':0,'d':1e400}", "value.d");
        refused(Results.class, "{'all':['NEVER']}", "value.all[0]");
        refused(Results.class, "{'all':[{'@type':'Floats'}]}", "value.all[0].@type");
        refused(Results.class, "{'all':[{'@type':'Ok','value':'7'}]}", "value.all[0].value");
        refused(Sorted.class, "{'names':['a',null]}", "value.names[1]");
        refused(Anything.class, "{'any':[]}", "value.any");
        refused(Anything.class, "{'any':{'@type':'java.io.File'}}", "value.any");
    }

    private static void refused(Class<?> type, String json, String field) {
        assertThatThrownBy(() -> bind(type, json)).hasMessageStartingWith("The field " + field + " ");
    }
}
