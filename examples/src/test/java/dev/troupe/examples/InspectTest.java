package dev.troupe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class InspectTest {
    @Test
    void everyDemoTakesInspect() {
        assertThat(new CommandLine(Demos.class).getSubcommands())
                .isNotEmpty()
                .allSatisfy((name, demo) -> assertThat(demo.getCommandSpec().optionsMap())
                        .as("the options of %s, which should mix in Inspection", name)
                        .containsKey("--inspect"));
    }

    @Test
    void thePageStaysUpUntilEnterIsPressed() throws Exception {
        var out = new StringWriter();
        InputStream keyboard = System.in;
        try (var keys = new PipedOutputStream()) {
            System.setIn(new PipedInputStream(keys));
            var exit = CompletableFuture.supplyAsync(
                    () -> Demos.run(
                            new PrintWriter(out, true), "logins", "--users=100", "--requests=300", "--inspect=0"),
                    Thread::startVirtualThread);
            await().atMost(Duration.ofMinutes(1)).until(() -> out.toString().contains("Press Enter"));

            URI page = URI.create(out.toString().replaceFirst("(?s).*inspector is at (\\S+).*", "$1"));
            try (var answer = page.resolve("api/overview").toURL().openStream()) {
                assertThat(new String(answer.readAllBytes(), UTF_8)).contains("\"actors\":100,");
            }
            keys.write('\n');
            keys.flush();
            assertThat(exit.get()).isZero();
        } finally {
            System.setIn(keyboard);
        }
    }
}
