package dev.troupe.examples.conversations.demo;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.Callers;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import dev.troupe.examples.console.Scratch;
import dev.troupe.examples.console.ServerProcess;
import dev.troupe.examples.conversations.Chat;
import dev.troupe.examples.conversations.Conversation;
import dev.troupe.examples.conversations.Entry;
import dev.troupe.examples.conversations.Tools;
import dev.troupe.examples.conversations.Tools.Tool;
import dev.troupe.examples.conversations.Transcript;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;

/** Holds thousands of conversations in mid-answer at once, cancels some, restarts, and checks every history. */
@Command(
        name = "conversations",
        description = "Conversations with a scripted stand-in for a language model.",
        showDefaultValues = true)
public final class ConversationsDemo implements Callable<Integer> {
    private static final int CALLERS = 64;
    private static final int CANCEL_EVERY = 100;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Tools TOOLS = new Tools(List.of(
            new Tool("count_words", "Counts the words of a text", text -> text.split("\\s+", -1).length + " words"),
            new Tool(
                    "reverse",
                    "Writes a text backwards",
                    text -> new StringBuilder(text).reverse().toString())));

    @Option(names = "--conversations", description = "Conversations in flight at once. Each holds a socket.")
    private int count = 10_000;

    @Option(names = "--rate", description = "Model calls that may begin each second: 5000, or 10 with --url.")
    private @Nullable Integer rate;

    @Option(names = "--serve", description = "Leave the HTTP API up, and send no load.")
    private boolean serve;

    @Option(names = "--port", description = "With --serve: the port on loopback.")
    private int port = 8080;

    @Option(names = "--store", description = "With --serve: the SQLite file.")
    private Path store = Path.of("conversations.db");

    @Option(
            names = "--url",
            description = "With --serve: your own OpenAI-compatible endpoint. Its key is read from MODEL_API_KEY.")
    private @Nullable URI url;

    @Option(names = "--model", description = "The model's name at that endpoint.")
    private String model = "scripted";

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    @Override
    public Integer call() throws Exception {
        if (count < 1 || (rate != null && rate < 1)) {
            throw new ParameterException(command.commandLine(), "--conversations and --rate must be at least 1.");
        } else if (url != null && !(serve && url.toString().matches("https?://.+"))) {
            throw new ParameterException(command.commandLine(), "--url takes an http or https URL, and needs --serve.");
        }
        var report = new Report(command.commandLine().getOut());
        if (url != null) {
            return serve(report, settings(url, System.getenv("MODEL_API_KEY"), 10));
        }
        report.print("The model is a scripted server on loopback that only echoes. No real service is called.");
        try (var scripted = new ServerProcess(ScriptedModel.class)) {
            Chat.Settings settings = settings(scripted.url(), null, 5000);
            if (serve) {
                return serve(report, settings);
            }
            try (var scratch = new Scratch()) {
                converse(report, settings, scratch.store());
                return audit(report, settings, scratch.store());
            }
        }
    }

    private Chat.Settings settings(URI endpoint, @Nullable String key, int usualRate) {
        return new Chat.Settings(endpoint, model, key, rate != null ? rate : usualRate, Duration.ofSeconds(1));
    }

    private int serve(Report report, Chat.Settings settings) throws InterruptedException {
        try (var system = ActorSystem.create("conversations");
                LocalServer server = open(system, settings, store).serve(port)) {
            inspection.open(system);
            report.print("""
                    The history is in %2$s. Stop with Ctrl-C, or try:

                      curl %1$s/conversations/c1/messages -d '{"text": "Say it back with /tools"}'
                      curl -N %1$s/conversations/c1/answer
                      curl %1$s/conversations/c1""", server.url(), store);
            Thread.sleep(Long.MAX_VALUE);
            return 0;
        }
    }

    private void converse(Report report, Chat.Settings settings, Path file) throws Exception {
        try (var system = ActorSystem.create("conversations");
                LocalServer server = open(system, settings, file).serve(0);
                var api = new JsonClient(server.url());
                var scripted = new JsonClient(settings.url())) {
            inspection.open(system);
            report.print("%,d conversations ask over HTTP, and the model holds each answer after one token.%n", count);
            long start = System.nanoTime();
            Callers.run(
                    CALLERS,
                    count,
                    n -> api.post(path(n, "messages"), Map.of("text", question(n)))
                            .as(JsonNode.class));
            report.print("%5.1f s  All questions are stored.", since(start));
            int held = awaitHeld(scripted);
            System.gc();
            report.print(
                    "%5.1f s  %,d model calls are in flight, on %d platform threads and %,d MB of heap.",
                    since(start),
                    held,
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20);

            Callers.run(
                    CALLERS,
                    cancelled(),
                    n -> api.post(path(n * CANCEL_EVERY, "cancel"), Map.of()).as(JsonNode.class));
            report.print("%5.1f s  %,d are cancelled in mid-call. The model goes on.", since(start), cancelled());
            scripted.post("/release", Map.of());
            var events = new AtomicInteger();
            Callers.run(CALLERS, count, n -> {
                try (var lines = api.lines(path(n, "answer"))) {
                    events.addAndGet((int) lines.filter("event: done"::equals).count());
                }
            });
            report.print("%5.1f s  All have ended.%n", since(start));
            report.check("model calls were in flight at once", held, count);
            report.check("answers came as server-sent events", events.get(), count - cancelled());
            inspection.hold();
        }
    }

    /** Waits until all calls are held, or until their number has stopped rising. */
    private int awaitHeld(JsonClient scripted) throws IOException, InterruptedException {
        int held = 0;
        for (long rose = System.nanoTime(); held < count && since(rose) < PATIENCE.toSeconds(); ) {
            Thread.sleep(50);
            int now = scripted.get("/counts").as(ScriptedModel.Counts.class).held();
            rose = now > held ? System.nanoTime() : rose;
            held = Math.max(held, now);
        }
        return held;
    }

    private int audit(Report report, Chat.Settings settings, Path file) throws Exception {
        var intact = new AtomicInteger();
        try (var system = ActorSystem.create("conversations")) {
            Chat chat = open(system, settings, file);
            Callers.run(CALLERS, count, n -> {
                Entry outcome = n % CANCEL_EVERY == 0
                        ? new Entry.Stopped("cancelled")
                        : new Entry.Answer("Question 1 was: " + question(n), List.of());
                Transcript stored = chat.conversations().get("c" + n).ask(Conversation.Read::new);
                if (stored.entries().equals(List.of(new Entry.Question(question(n)), outcome))) {
                    intact.incrementAndGet();
                }
            });
        }
        report.check("histories are exact after a restart", intact.get(), count);
        return report.conclude("Every conversation is accounted for.");
    }

    private static Chat open(ActorSystem system, Chat.Settings settings, Path file) {
        return new Chat(Durable.open(system, Store.sqlite(file)), settings, TOOLS);
    }

    private int cancelled() {
        return Math.ceilDiv(count, CANCEL_EVERY);
    }

    private static String question(int n) {
        return "/hold " + n;
    }

    private static String path(int n, String part) {
        return "/conversations/c" + n + "/" + part;
    }

    private static double since(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
