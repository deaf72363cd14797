package dev.troupe.workflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.cbor.CBORMapper;

/**
 * Every release must resume the runs in {@code format-1} (W1), which hold each kind of event and of stored message, and
 * read the events that format 2 adds. Those files never change: a new format gets a new directory.
 */
class FormatTest extends WorkflowTestBase {
    record Hold(String reference) {}

    private record Line(String workflow, String run, String kind, String json) {}

    private List<Line> lines;

    @Test
    void theRunsOfFormat1GoOn() throws IOException {
        storeRuns();

        Workflows<String, String> parcels = register(
                "parcel",
                (flow, item) -> flow.run(Step.of("pack", String.class, _ -> item.toUpperCase(Locale.ROOT))
                        .undo((key, packed) -> effects.add("unpack " + key + " " + packed.orElseThrow()))));
        Workflows<String, String> orders = register("order", (flow, item) -> {
            Hold hold = flow.run(Step.of("hold", Hold.class, _ -> new Hold("again"))
                    .undo((key, held) -> effects.add(
                            "release " + key + " " + held.orElseThrow().reference())));
            String parcel =
                    flow.changed("split") ? flow.child("parcel", parcels, item).join() : "none";
            flow.sleep("nap", DAYS);
            String approver = flow.awaitSignal("go", String.class, DAYS).orElseThrow();
            String key = flow.run(Step.of("pay", String.class, given -> given).retry(3, Backoff.none()));
            return String.join(" ", hold.reference(), parcel, approver, key);
        });

        await().untilAsserted(() -> {
            assertThat(ids(orders, RunState.COMPLETED)).containsExactly("sleeping", "paying");
            assertThat(ids(orders, RunState.FAILED)).containsExactly("failed", "parent");
            assertThat(ids(orders, RunState.CANCELLED)).containsExactly("cancelled");
            assertThat(ids(parcels, RunState.COMPLETED)).containsExactly("unstarted");
        });
        assertThat(orders.start("paying", "lamp").result(PATIENCE)).isEqualTo("h-a LAMP ada " + key('a', 5));
        assertThat(orders.get("sleeping").result(PATIENCE)).isEqualTo("h-b LAMP bob " + key('b', 5));
        assertThat(parcels.get("unstarted").result(PATIENCE)).isEqualTo("DESK");
        assertThat(failureOf(orders.get("parent"))).hasMessageContaining("no box");
        assertThat(failureOf(orders.get("failed")).causedBy(IOException.class)).isTrue();
        assertThat(steps(orders.get("failed"))).containsExactly("hold UNDO_SKIPPED");
        assertThat(effects)
                .containsExactlyInAnyOrder(
                        "release " + key('c', 0) + " h-c",
                        "unpack " + key('e', 0) + " LAMP",
                        "release " + key('d', 0) + " h-d");
        RunStatus paying = orders.get("paying").status();
        assertThat(paying.startedAt()).isEqualTo(Instant.parse("2023-11-14T22:13:20.001Z"));
        assertThat(paying.steps().getLast().attemptCount()).isEqualTo(3);
        assertThat(Durable.verify(store(), orders.type(), parcels.type())).isEmpty();
    }

    @Test
    void theEventsOfFormat2KeepEveryField() throws IOException {
        Codec<RunEvent> codec = Codec.forData(RunEvent.class, DurablePid.class);
        for (Line line : lines("format-2/events.txt")) {
            byte[] stored = cbor(JsonMapper.shared().readTree(line.json()));
            byte[] again = codec.encode(
                    decode(codec, line), DurableExtension.of(durable).references());

            assertThat(CBORMapper.shared().readTree(again))
                    .isEqualTo(CBORMapper.shared().readTree(stored));
        }
    }

    @Test
    void everyKindOfEventIsPinnedByAFormat() throws IOException {
        Codec<RunEvent> codec = Codec.forData(RunEvent.class, DurablePid.class);

        assertThat(Stream.concat(lines("format-1/runs.txt").stream(), lines("format-2/events.txt").stream()))
                .filteredOn(line -> line.kind().equals("event"))
                .<Class<?>>extracting(line -> decode(codec, line).getClass())
                .contains(RunEvent.class.getPermittedSubclasses());
    }

    private static String key(char token, int call) {
        return String.valueOf(token).repeat(32) + "-00000" + call;
    }

    private static List<String> ids(Workflows<?, ?> flows, RunState state) {
        return flows.list(state, 10).stream().map(RunSummary::id).toList();
    }

    /** The tables of entities have a format and a test of their own, so the records go in through a stand-in actor. */
    private void storeRuns() throws IOException {
        lines = lines("format-1/runs.txt");
        for (String statement : text("format-1/table.sql").strip().split(";\\s*", 0)) {
            DurableExtension.of(durable).database().session(session -> session.update(statement));
        }
        for (String workflow : List.of("order", "parcel")) {
            var runs = durable.entities(type(workflow));
            lines.stream()
                    .filter(line -> line.workflow().equals(workflow))
                    .map(Line::run)
                    .distinct()
                    .forEach(run -> runs.get(run).<RunMessage.Answer>ask(RunMessage.Retry::new));
        }
        restart();
        for (Line line : lines) {
            if (line.kind().equals("mail")) {
                RunMessage message = decode(Codec.forMessages(RunMessage.class), line);
                assertThat(durable.client(type(line.workflow())).get(line.run()).tell(message))
                        .isTrue();
            }
        }
        restart();
    }

    private EntityType<RunMessage> type(String workflow) {
        return EntityType.of(workflow, RunMessage.class, RunEvent.class, Boolean.class, StandIn::new);
    }

    private final class StandIn implements DurableActor<RunMessage, RunEvent, Boolean> {
        @Override
        public Boolean initial() {
            return true;
        }

        @Override
        public Boolean apply(Boolean state, RunEvent event) {
            return state;
        }

        @Override
        public void receive(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunMessage message) {
            for (Line line : lines) {
                if (line.run().equals(ctx.id()) && line.kind().equals("timer")) { // also each time that it has rung
                    ctx.after("wake", Duration.ofMillis(50), decode(Codec.forMessages(RunMessage.class), line));
                } else if (line.run().equals(ctx.id())
                        && line.kind().equals("event")
                        && message instanceof RunMessage.Retry) {
                    ctx.emit(decode(Codec.forData(RunEvent.class, DurablePid.class), line));
                }
            }
            if (message instanceof RunMessage.Retry(var reply)) {
                reply.send(RunMessage.Answer.YES);
            }
        }
    }

    private <T> T decode(Codec<T> codec, Line line) {
        return codec.decode(
                cbor(JsonMapper.shared().readTree(line.json())),
                DurableExtension.of(durable).references());
    }

    private static byte[] cbor(JsonNode json) {
        return CBORMapper.shared().writeValueAsBytes(withBytes(json));
    }

    private static JsonNode withBytes(JsonNode json) {
        if (json.has("$cbor")) {
            return JsonNodeFactory.instance.binaryNode(cbor(json.get("$cbor")));
        } else if (json.has("$pid")) {
            String[] address = json.get("$pid").asString().split("/", 2);
            String lengthsAndTexts =
                    "\0\0%c%s\0%c%s\0\0".formatted(address[0].length(), address[0], address[1].length(), address[1]);
            return JsonNodeFactory.instance.binaryNode(lengthsAndTexts.getBytes(UTF_8));
        } else if (json instanceof ObjectNode fields) {
            fields.properties().forEach(field -> field.setValue(withBytes(field.getValue())));
        }
        return json;
    }

    private List<Line> lines(String file) throws IOException {
        return text(file)
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> line.split(" ", 4))
                .map(words -> new Line(words[0], words[1], words[2], words[3]))
                .toList();
    }

    private String text(String file) throws IOException {
        try (var in = getClass().getResourceAsStream("/" + file)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
