package dev.troupe.shaded;

import dev.troupe.ActorSystem;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Takes JSON requests to a durable counter on SQLite. It throws, and so fails the build, if an answer is wrong. */
final class Tally implements DurableActor<Tally.Add, Tally.Added, Long> {
    private static final EntityType<Add> TYPE = EntityType.of("tally", Add.class, Added.class, Long.class, Tally::new);

    record Added(String item, List<Long> amounts, Instant at) {}

    record Add(Added added, Reply<Long> total) {}

    static void main(String[] args) {
        Store store = Store.sqlite(Path.of(args[0]));
        expect("Jackson's minor version", 1, JsonMapper.shared().version().getMinorVersion());
        expect("the first total", 5, addInANewSystem(store, "not a traceparent"));
        expect("the total after a restart", 10, addInANewSystem(store, "00-0-0-0"));
    }

    /** A caller's malformed {@code traceparent} header starts a new trace. */
    private static long addInANewSystem(Store store, String traceparent) {
        Added request = JsonMapper.shared().readValue("""
                {"item": "tea", "amounts": [2, 3], "at": "2027-01-01T00:00:00Z"}""", Added.class);
        try (var system = ActorSystem.create("tally")) {
            var tally = Durable.open(system, store).entities(TYPE).get("all");
            return system.traced(traceparent, () -> {
                expect(
                        "the trace id's length",
                        32,
                        system.traceId().orElseThrow().length());
                return tally.<Long>ask(total -> new Add(request, total));
            });
        }
    }

    private static void expect(String what, long expected, long actual) {
        if (actual != expected) {
            throw new IllegalStateException("Expected " + expected + " as " + what + ", but got " + actual);
        }
    }

    @Override
    public Long initial() {
        return 0L;
    }

    @Override
    public Long apply(Long total, Added event) {
        return total + event.amounts().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public void receive(DurableContext<Add, Added, Long> ctx, Add add) {
        ctx.emit(add.added());
        add.total().send(ctx.state());
    }
}
