package dev.troupe.examples.conversations.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.examples.console.ServerProcess;
import dev.troupe.examples.web.LocalServer;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A stand-in for a language model. It speaks OpenAI's streaming protocol, and only echoes. These words in a question
 * change what it does:
 *
 * <ul>
 *   <li>{@code /tools}: it calls all tools at once, and then recites their results. With {@code /loop} it never stops.
 *   <li>{@code /hold}: it stops after the first token, until a POST to {@code /release}.
 *   <li>{@code /flaky}: the first call gets a 503. {@code /cut}: the first answer breaks off.
 *   <li>{@code /refuse}: every call gets a 400.
 * </ul>
 */
public final class ScriptedModel implements AutoCloseable {
    /** How many calls have come, are held now, and were hung up by their caller. */
    public record Counts(int calls, int held, int hungUp) {}

    private final Duration perToken;
    private final Duration pingEvery;
    private final CountDownLatch released = new CountDownLatch(1);
    private final Set<String> tried = ConcurrentHashMap.newKeySet();
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicInteger held = new AtomicInteger();
    private final AtomicInteger hungUp = new AtomicInteger();
    private final LocalServer server;

    /** Starts on a free port. A held call finds out that its caller has gone when it next pings. */
    public ScriptedModel(Duration perToken, Duration pingEvery) {
        this.perToken = perToken;
        this.pingEvery = pingEvery;
        server = new LocalServer(0, routes -> {
            routes.post("/chat/completions", this::complete);
            routes.post("/release", _ -> release());
            routes.get("/counts", http -> http.json(counts()));
        });
    }

    /** Runs it in a process of its own, which has its own limit on open sockets. */
    public static void main(String[] args) throws IOException {
        try (var model = new ScriptedModel(Duration.ofMillis(100), Duration.ofSeconds(20))) {
            ServerProcess.serve(model.url());
        }
    }

    /** Returns the endpoint. */
    public URI url() {
        return server.url();
    }

    /** Returns the counts. */
    public Counts counts() {
        return new Counts(calls.get(), held.get(), hungUp.get());
    }

    /** Lets held calls go on, and holds no more. */
    public void release() {
        released.countDown();
    }

    @Override
    public void close() {
        release();
        server.close();
    }

    private void complete(Context http) throws InterruptedException {
        calls.incrementAndGet();
        JsonNode request = LocalServer.body(http, JsonNode.class);
        String question = "";
        int questions = 0;
        int openCalls = 0;
        var results = new ArrayList<String>();
        for (JsonNode message : request.path("messages")) {
            openCalls += message.path("tool_calls").size();
            switch (message.path("role").asString()) {
                case "user" -> {
                    question = message.path("content").asString();
                    questions++;
                    results.clear();
                }
                case "tool" -> {
                    results.add(message.path("content").asString());
                    openCalls--;
                }
                default -> {}
            }
        }
        if (openCalls != 0 || question.contains("/refuse")) {
            throw new BadRequestResponse(openCalls != 0 ? "Each tool call needs one result" : "Refused, as asked");
        } else if (question.contains("/flaky") && tried.add(question)) {
            throw new ServiceUnavailableResponse("Overloaded, as asked");
        }
        http.contentType("text/event-stream");
        try {
            if (question.contains("/loop") || (question.contains("/tools") && results.isEmpty())) {
                callTools(http, request.path("tools"), question);
            } else {
                String answer = results.isEmpty()
                        ? "Question " + questions + " was: " + question
                        : "The tools said: "
                                + String.join(", ", results.stream().sorted().toList());
                speak(http, question, answer);
            }
        } catch (IOException _) {
            hungUp.incrementAndGet();
        }
    }

    private void callTools(Context http, JsonNode tools, String input) throws IOException {
        String arguments = JsonMapper.shared().writeValueAsString(Map.of("input", input));
        for (int i = 0; i < tools.size(); i++) {
            var function = Map.of("name", tools.get(i).at("/function/name").asString(), "arguments", arguments);
            var call = Map.of("index", i, "id", "call_" + i, "type", "function", "function", function);
            send(http, Map.of("index", 0, "delta", Map.of("tool_calls", List.of(call))));
        }
        finish(http, "tool_calls");
    }

    private void speak(Context http, String question, String answer) throws IOException, InterruptedException {
        for (String token : answer.split("(?= )", -1)) {
            Thread.sleep(perToken);
            send(http, Map.of("index", 0, "delta", Map.of("content", token)));
            if (question.contains("/cut") && tried.add(question)) {
                return;
            } else if (question.contains("/hold") && released.getCount() > 0) {
                hold(http);
            }
        }
        finish(http, "stop");
    }

    private void hold(Context http) throws IOException, InterruptedException {
        held.incrementAndGet();
        try {
            while (!released.await(pingEvery.toNanos(), TimeUnit.NANOSECONDS)) {
                write(http, ": ping");
            }
        } finally {
            held.decrementAndGet();
        }
    }

    private static void finish(Context http, String reason) throws IOException {
        send(http, Map.of("index", 0, "delta", Map.of(), "finish_reason", reason));
        write(http, "data: [DONE]");
    }

    private static void send(Context http, Map<String, ?> choice) throws IOException {
        var chunk = Map.of("id", "scripted", "object", "chat.completion.chunk", "choices", List.of(choice));
        write(http, "data: " + JsonMapper.shared().writeValueAsString(chunk));
    }

    private static void write(Context http, String event) throws IOException {
        http.res().getOutputStream().write((event + "\n\n").getBytes(UTF_8));
        http.res().flushBuffer();
    }
}
