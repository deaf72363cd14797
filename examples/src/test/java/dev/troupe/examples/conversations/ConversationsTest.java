package dev.troupe.examples.conversations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.Demos;
import dev.troupe.examples.conversations.Entry.Answer;
import dev.troupe.examples.conversations.Entry.Question;
import dev.troupe.examples.conversations.Entry.Stopped;
import dev.troupe.examples.conversations.Tools.Tool;
import dev.troupe.examples.conversations.demo.ScriptedModel;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.Limiter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The application from end to end, over HTTP on loopback. The model is the scripted local server, never a real one. */
class ConversationsTest {
    @TempDir
    Path directory;

    private final ScriptedModel model = new ScriptedModel(Duration.ZERO, Duration.ofMillis(10));
    private final ActorSystem system = ActorSystem.create("test");
    private final AtomicReference<Tools.Action> tool = new AtomicReference<>(input -> "ran");
    private Chat chat;
    private LocalServer server;
    private JsonClient api;

    @AfterEach
    void close() {
        if (api != null) {
            api.close();
            server.close();
        }
        system.close();
        model.close();
    }

    @Test
    void tokensStreamWhileTheModelIsStillAnsweringAndTheHistoryGoesWithTheNextQuestion() throws Exception {
        start(1000);
        assertThat(say("a", "/hold héllo\n\nevent: 名")).isEqualTo(202);

        List<String> events = follow("a", event -> {
            if (event.equals("token Question")) {
                model.release(); // the model says no more until this token has got here
            }
        });

        assertThat(events)
                .containsExactly(
                        "begin ",
                        "token Question",
                        "token  1",
                        "token  was:",
                        "token  /hold",
                        "token  héllo\n\nevent:",
                        "token  名",
                        "done Question 1 was: /hold héllo\n\nevent: 名");
        say("a", "more");
        assertThat(outcome("a")).isEqualTo("done Question 2 was: more");
        assertThat(history("a")).hasSize(4).endsWith(new Question("more"), answer("Question 2 was: more"));
    }

    @Test
    void anAnswerStreamsOnAfterAReconnectToAnotherNode() throws Exception {
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (var postgres = TestPostgres.schema();
                var one = ActorSystem.create("one");
                var two = ActorSystem.create("two");
                var first = open(
                                Cluster.join(one, Store.postgres(postgres.url()), listen)
                                        .durable(),
                                model.url(),
                                9,
                                tool.get())
                        .serve(0);
                var second = open(
                                Cluster.join(two, Store.postgres(postgres.url()), listen)
                                        .durable(),
                                model.url(),
                                9,
                                tool.get())
                        .serve(0);
                var firstApi = new JsonClient(first.url());
                var secondApi = new JsonClient(second.url())) {
            firstApi.post("/conversations/a/messages", Map.of("text", "/hold"));
            var seen = new ArrayList<String>();
            try (var lines = firstApi.lines("/conversations/a/answer")) {
                lines.takeWhile(line -> !line.contains("Question")).forEach(seen::add);
            }
            String lastId = seen.stream()
                    .filter(line -> line.startsWith("id: "))
                    .toList()
                    .getLast()
                    .substring(4);
            model.release();

            try (var lines = secondApi.lines("/conversations/a/answer", "Last-Event-ID", lastId)) {
                List<String> data =
                        lines.filter(line -> line.startsWith("data: ")).toList();
                assertThat(data)
                        .endsWith(Stream.of(" 1", " was:", " /hold", "Question 1 was: /hold")
                                .map(text -> "data: {\"text\":\"" + text + "\"}")
                                .toArray(String[]::new));
                assertThat(data.getFirst()).as("the token that was seen").doesNotContain("Question");
            }
        }
    }

    /** G7. */
    @Test
    void cancellingInMidCallHangsUpAndLeavesTheConversationUsable() throws Exception {
        start(1000);
        say("a", "/hold");
        eventually(() -> assertThat(model.counts().held()).isOne());
        assertThat(say("a", "too soon")).isEqualTo(409);

        List<String> events = follow("a", event -> {
            if (event.startsWith("token")) {
                assertThat(cancel("a")).isTrue();
            }
        });

        assertThat(events).containsExactly("begin ", "token Question", "stopped cancelled");
        eventually(() -> assertThat(model.counts()).isEqualTo(new ScriptedModel.Counts(1, 0, 1)));
        assertThat(cancel("a")).isFalse();
        say("a", "again");
        outcome("a");
        assertThat(history("a"))
                .containsExactly(
                        new Question("/hold"),
                        new Stopped("cancelled"),
                        new Question("again"),
                        answer("Question 2 was: again"));
    }

    @Test
    void toolsRunInParallelAndTheirResultsAndFailuresGoBackToTheModel() throws Exception {
        var bothRunning = new CountDownLatch(2);
        var first = new AtomicReference<Thread>();
        tool.set(input -> {
            bothRunning.countDown();
            bothRunning.await();
            if (first.compareAndSet(null, Thread.currentThread())) {
                throw new IllegalStateException("broken");
            }
            return "got " + input;
        });
        start(1000);

        say("a", "/tools");

        assertThat(outcome("a"))
                .isEqualTo("done The tools said: Failed: java.lang.IllegalStateException: broken, got /tools");
    }

    @Test
    void cancellingInterruptsToolsAndLeavesAHistoryThatTheModelAccepts() throws Exception {
        var running = new CountDownLatch(2);
        var interrupted = new CountDownLatch(2);
        tool.set(_ -> {
            running.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } finally {
                interrupted.countDown();
            }
            return "never";
        });
        start(1000);
        say("a", "/tools");
        running.await();

        cancel("a");

        interrupted.await();
        say("a", "next");
        assertThat(outcome("a")).isEqualTo("done Question 2 was: next");
    }

    @Test
    void anOverloadOrABrokenStreamIsRetriedAndARefusalOrAnEndlessLoopIsNot() throws Exception {
        start(1000);
        for (String word : List.of("flaky", "cut", "refuse", "loop")) {
            say(word, "/" + word);
        }

        assertThat(outcome("flaky")).isEqualTo("done Question 1 was: /flaky");
        assertThat(outcome("cut")).isEqualTo("done Question 1 was: /cut");
        assertThat(outcome("refuse")).startsWith("stopped the model failed").contains("Refused, as asked");
        assertThat(outcome("loop")).isEqualTo("stopped the model asked for tools 8 times in a row");
        assertThat(model.counts().calls()).isEqualTo(2 + 2 + 1 + 8);
    }

    @Test
    void oneRateLimitCoversAllConversations() throws Exception {
        start(2);
        for (String id : List.of("a", "b")) {
            say(id, "hello");
            assertThat(outcome(id)).startsWith("done");
        }

        say("c", "hello");
        eventually(
                () -> assertThat(Limiter.registered(system).getFirst().status().waiting())
                        .isOne());
        cancel("c");

        assertThat(history("c")).containsExactly(new Question("hello"), new Stopped("cancelled"));
        assertThat(model.counts().calls()).isEqualTo(2);
    }

    /** G10. */
    @Test
    void questionsThatWaitForTheRateLimitOutlastAShutdown() throws Exception {
        try (var earlier = ActorSystem.create("earlier")) {
            var conversations =
                    open(earlier, model.url(), directory, 1, tool.get()).conversations();
            for (int n = 0; n < 50; n++) {
                conversations.get("c" + n).<Conversation.Verdict>ask(reply -> new Conversation.Say("hello", reply));
            }
        }
        assertThat(model.counts().calls()).isLessThanOrEqualTo(1);

        start(1000);

        for (int n = 0; n < 50; n++) {
            assertThat(outcome("c" + n)).isEqualTo("done Question 1 was: hello");
        }
    }

    /** D4. */
    @Test
    void aRepeatedKeyAsksOnceAndBadRequestsChangeNothing() throws Exception {
        start(1000);
        String path = "/conversations/a/messages";
        for (int i = 0; i < 2; i++) {
            assertThat(api.post(path, Map.of("text", "once"), "Idempotency-Key", "k")
                            .status())
                    .isEqualTo(202);
            outcome("a");
        }

        assertThat(api.post(path, Map.of("text", "other"), "Idempotency-Key", "k")
                        .status())
                .isEqualTo(400);
        assertThat(api.post(path, Map.of()).body().toString()).contains("The text must not be empty");
        assertThat(api.post(path, List.of()).status()).isEqualTo(400);
        assertThat(say("a", "x".repeat(300_000))).isEqualTo(409);
        assertThat(say("a".repeat(300), "hello")).isEqualTo(400);
        assertThat(api.post(path, Map.of("text", "hi"), "Origin", "http://localhost:1")
                        .status())
                .isEqualTo(403);
        assertThat(api.get("/conversations/nobody/answer").status()).isEqualTo(404);
        assertThat(history("a")).containsExactly(new Question("once"), answer("Question 1 was: once"));
    }

    /** D1, D6. */
    @Test
    void afterAKillInMidCallTheHistoryIsThereAndTheAnswerIsFinishedUnprompted() throws Exception {
        try (var child = ChildJvm.start(Doomed.class, model.url().toString(), directory.toString())) {
            child.await("asked");
            eventually(() -> assertThat(model.counts().held()).isOne());
        }
        model.release();

        start(1000);

        eventually(() -> assertThat(chat.conversations().history("a", Entry.class, 0, 9))
                .extracting(recorded -> recorded.event())
                .containsExactly(
                        new Question("first"),
                        answer("Question 1 was: first"),
                        new Question("/hold"),
                        answer("Question 2 was: /hold")));
    }

    @Test
    void theDemoHoldsAllOfItsConversationsInFlight() {
        var out = new StringWriter();

        int exit = Demos.run(new PrintWriter(out, true), "conversations", "--conversations=200");

        assertThat(out.toString())
                .contains("scripted", "200 of 200 model calls were in flight", "200 of 200 histories are exact");
        assertThat(exit).isZero();
    }

    @Test
    void theDemoSendsNoLoadToAnEndpointOfTheUsers() {
        assertThat(Demos.run(new PrintWriter(new StringWriter()), "conversations", "--url=" + model.url()))
                .isEqualTo(2);
        assertThat(model.counts().calls()).isZero();
    }

    static final class Doomed {
        private Doomed() {}

        public static void main(String[] args) {
            var conversation = open(
                            ActorSystem.create("doomed"), URI.create(args[0]), Path.of(args[1]), 9, input -> input)
                    .conversations()
                    .get("a");
            conversation.<Conversation.Verdict>ask(reply -> new Conversation.Say("first", reply));
            eventually(() -> assertThat(
                            conversation.<Conversation.Verdict>ask(reply -> new Conversation.Say("/hold", reply)))
                    .isEqualTo(Conversation.Verdict.ACCEPTED));
            System.out.println("asked");
        }
    }

    private static Chat open(ActorSystem system, URI url, Path directory, int callsPerHour, Tools.Action action) {
        return open(Durable.open(system, Store.sqlite(directory.resolve("chat.db"))), url, callsPerHour, action);
    }

    private static Chat open(Durable durable, URI url, int callsPerHour, Tools.Action action) {
        return new Chat(
                durable,
                new Chat.Settings(url, "scripted", null, callsPerHour, Duration.ofHours(1)),
                new Tools(List.of(new Tool("one", "The first", action), new Tool("two", "The second", action))));
    }

    private void start(int callsPerHour) {
        chat = open(system, model.url(), directory, callsPerHour, tool.get());
        server = chat.serve(0);
        api = new JsonClient(server.url());
    }

    private int say(String id, String text) throws Exception {
        return api.post("/conversations/" + id + "/messages", Map.of("text", text))
                .status();
    }

    private boolean cancel(String id) {
        try {
            return api.post("/conversations/" + id + "/cancel", Map.of())
                    .body()
                    .required("cancelled")
                    .asBoolean();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private List<Entry> history(String id) throws Exception {
        return api.get("/conversations/" + id).as(Transcript.class).entries();
    }

    private String outcome(String id) throws Exception {
        return follow(id, _ -> {}).getLast();
    }

    private List<String> follow(String id, Consumer<String> onEach) throws Exception {
        var events = new ArrayList<String>();
        try (var lines = api.lines("/conversations/" + id + "/answer")) {
            String name = "";
            for (String line : (Iterable<String>) lines::iterator) {
                if (line.startsWith("event: ")) {
                    name = line.substring("event: ".length());
                } else if (line.startsWith("data: ")) {
                    var data = JsonMapper.shared().readTree(line.substring("data: ".length()));
                    events.add(name + " " + data.required("text").asString());
                    onEach.accept(events.getLast());
                }
            }
        }
        return events;
    }

    private static Answer answer(String text) {
        return new Answer(text, List.of());
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(assertion);
    }
}
