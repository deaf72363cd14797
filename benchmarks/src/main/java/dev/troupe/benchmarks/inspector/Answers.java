package dev.troupe.benchmarks.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.inspector.Inspector;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.List;

/** The time of one request from the inspector's page, to a system with a million entities. */
public final class Answers implements Suite {
    private static final int ACTORS = 1_000_000;
    private static final int REQUESTS = 15;

    @Override
    public String name() {
        return "inspector";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                row("first-look", "The first look, from a cold start", "overview", 1),
                row("overview", "The overview", "overview", REQUESTS),
                row("tree", "The tree, opened at one actor", "actors?actor=/user/users/u7", REQUESTS),
                row("search", "A search that visits every actor", "search?q=nobody", REQUESTS));
    }

    private static Row row(String name, String title, String view, int requests) {
        return Row.of(
                name,
                title,
                Unit.MILLISECONDS,
                List.of(new Contender.Once("troupe", _ -> medianMillis(view, requests))));
    }

    private static double medianMillis(String view, int requests) throws IOException {
        try (var system = ActorSystem.create("bench")) {
            Entities<String> users = system.entities("users", _ -> Props.of(() -> (_, _) -> {}));
            for (int i = 0; i < ACTORS; i++) {
                users.get("u" + i).tell("hello");
            }
            URI address = Inspector.start(system, 0).uri().resolve("api/" + view);
            var millis = new double[requests];
            for (int i = 0; i < requests; i++) {
                long start = System.nanoTime();
                try (InputStream answer =
                        address.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                    if (!new String(answer.readAllBytes(), UTF_8).contains("\"actors\":" + ACTORS)) {
                        throw new IllegalStateException("The inspector did not count " + ACTORS + " actors");
                    }
                }
                millis[i] = (System.nanoTime() - start) / 1e6;
            }
            Arrays.sort(millis);
            return millis[requests / 2];
        }
    }
}
