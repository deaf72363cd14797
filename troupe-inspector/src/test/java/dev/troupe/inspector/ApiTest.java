package dev.troupe.inspector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.workflow.RunOptions;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script's requests touch exactly what they name, or are refused. */
class ApiTest {
    private static final String TOKEN = "the-token-for-actions";

    private final ActorSystem system = ActorSystem.create("shop");
    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private Inspector inspector;
    private Workflows<Boolean, String> runs;

    @BeforeEach
    void start(@TempDir Path directory) {
        var durable = Durable.open(system, Store.sqlite(directory.resolve("shop.db")));
        runs = Workflows.register(
                durable,
                "w",
                Boolean.class,
                String.class,
                (flow, waits) -> waits
                        ? flow.awaitSignal("s", String.class, Duration.ofDays(1))
                                .orElse("")
                        : "");
        inspector = Inspector.builder(system)
                .address(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .actionToken(TOKEN)
                .start();
    }

    @AfterEach
    void stop() {
        client.close();
        inspector.close();
        system.close();
    }

    private String send(String path, String method, String body) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(inspector.uri().resolve("api/" + path))
                .header("Authorization", "Bearer " + TOKEN)
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body().replace('"', '\'');
    }

    private String get(String view) throws IOException, InterruptedException {
        return send(view, "GET", "");
    }

    private String act(String action, String fields) throws IOException, InterruptedException {
        String owner = action.startsWith("runs/") ? "workflow" : "type";
        return send("actions/" + action, "POST", "{'" + owner + "':'w'," + fields + "}");
    }

    private void waiting(String id, String tag, String value) {
        var run = runs.start(id, true, RunOptions.defaults().tag(tag, value));
        await().until(() -> run.status().state() == RunState.WAITING);
    }

    @Test
    void aTagMatchesExactlyAndOnlyRunsThatTheActionAppliesTo() throws Exception {
        waiting("plain", "c", "ada");
        waiting("spaced", "c", "ada ");
        waiting("in-name", "a=b", "c");
        waiting("in-value", "a", "b=c");
        runs.start("ended", false, RunOptions.defaults().tag("c", "ada ")).result(Duration.ofMinutes(1));

        assertThat(get("workflows?tag=c%3Dada+")).contains("spaced").doesNotContain("plain");
        assertThat(get("workflows?tag=a&tagValue=b%3Dc")).contains("in-value").doesNotContain("in-name");
        assertThat(act("runs/retry", "'all':true,'tag':'c=ada '")).contains("'matched':0");
        assertThat(act("runs/cancel", "'all':true,'tag':'a=b=c','confirm':1")).startsWith("400");
        assertThat(act("runs/cancel", "'all':true,'tag':'c=ada ','confirm':1")).contains("'changed':1");
        assertThat(act("runs/cancel", "'all':true,'tag':'a=b','tagValue':'c','confirm':1"))
                .contains("'changed':1");
        await().untilAsserted(() -> assertThat(runs.list(RunState.CANCELLED, 9))
                .map(run -> run.id())
                .containsExactlyInAnyOrder("spaced", "in-name"));
    }

    @Test
    void aFilterIsAppliedOrRefused() throws Exception {
        waiting("open", "c", "ada");

        assertThat(get("workflows?state=waiting")).contains("'id':'open'");
        assertThat(List.of(
                        get("workflows?state=stuk"),
                        get("workflows?state=COMPLETED&tag=c%3Dada"),
                        get("dead-letters?reason=typo"),
                        act("runs/cancel", "'id':'open','state':'STUCK'"),
                        act("runs/cancel", "'id':'open','tag':'c=bob'"),
                        act("runs/cancel", "'id':'other','id':'open'"),
                        act("runs/cancel", "'id':null,'all':true,'state':'WAITING'"),
                        act("runs/cancel", "'all':true,'state':'COMPLETED'"),
                        act("dead-letters/discard", "'id':1,'entity':'other'"),
                        act("dead-letters/discard", "'all':true,'entity':null"),
                        act("mail/discard", "'all':true,'entity':null")))
                .allSatisfy(answer -> assertThat(answer).startsWith("400"));
        assertThat(runs.get("open").status().state()).isEqualTo(RunState.WAITING);
    }

    @Test
    void anUnknownIdIsNotTakenForNothingToDo() throws Exception {
        waiting("open", "c", "ada");

        assertThat(List.of(
                        act("runs/retry", "'id':'typo'"),
                        act("runs/cancel", "'id':'typo'"),
                        act("runs/delete", "'id':'typo'"),
                        act("runs/signal", "'id':'typo','name':'s','value':'x'"),
                        act("runs/skip-undo", "'id':'typo','step':'pay'"),
                        act("dead-letters/redeliver", "'id':99"),
                        act("dead-letters/discard", "'id':99"),
                        act("mail/discard", "'entity':'open','id':99")))
                .allSatisfy(answer -> assertThat(answer).startsWith("404").contains("There is no"));
        assertThat(act("runs/retry", "'id':'open'")).startsWith("200").contains("'unchanged':1");
        assertThat(act("runs/delete", "'id':'open'")).startsWith("409").contains("WAITING");
    }
}
