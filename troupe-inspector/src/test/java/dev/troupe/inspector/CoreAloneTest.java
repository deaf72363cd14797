package dev.troupe.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoreAloneTest {
    private static final String PROGRAM = """
            void main() throws IOException {
                try (var system = dev.troupe.ActorSystem.create("alone");
                        var answer = dev.troupe.inspector.Inspector.start(system, 0)
                                .uri().resolve("api/overview").toURL().openStream()) {
                    answer.transferTo(System.out);
                }
            }
            """;

    @Test
    void itRunsAsAModuleWithoutItsOptionalSiblingsAndLetsTheJvmExit(@TempDir Path directory) throws IOException {
        String modules = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*(troupe-(core|inspector)|jackson-core-|slf4j-api|jspecify).*"))
                .filter(entry -> !entry.endsWith("test-classes"))
                .collect(joining(File.pathSeparator));
        Path program = Files.writeString(directory.resolve("Alone.java"), PROGRAM);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(
                        java, "-p", modules, "--add-modules", "dev.troupe.inspector", program.toString())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(child.onExit()).succeedsWithin(Duration.ofMinutes(1));
            assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
                    .contains("\"system\":\"alone\"", "\"parts\":[]");
        } finally {
            child.destroyForcibly();
        }
    }
}
