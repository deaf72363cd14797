package dev.troupe.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles every {@code java} block of {@code README.md} and the pages under {@code docs/} against the published modules,
 * and reports errors by page and line. It does the same for every inline snippet in Javadoc, with a source file as the
 * page.
 *
 * <p>A block with a {@code main} method is a complete program. It is compiled alone, exactly as it stands, and those of
 * the README are also run. Any other block is a fragment:
 *
 * <ul>
 *   <li>It may mix types, methods, static fields and plain statements, which may throw anything.
 *   <li>The fragments of a page share one scope. Types, methods and static fields are seen by the whole page. A variable
 *       is seen by later statements unless it is reassigned, and a later block may declare its name again.
 *   <li>Imports are implied for Troupe's API, {@code java.base}, {@code java.net.http}, JSpecify,
 *       {@code DataSource}, {@code Connection}, {@code SQLException},
 *       JUnit's {@code Test}, {@code ExtendWith} and {@code RegisterExtension}, and the assertions of JUnit and AssertJ.
 *   <li>An HTML comment just before it, which readers do not see, may declare what it takes as given: imports, variables,
 *       types, and methods, which need no body. These too hold for the rest of the page. Its last
 *       semicolon may be left out.
 * </ul>
 *
 * <pre>{@code
 * <!-- given: Context<Order> ctx; record Order(String id) {} long price(Order order); -->
 * }</pre>
 */
class DocsTest {
    private static final PageCompiler COMPILER = new PageCompiler();

    @AfterAll
    static void closeCompiler() throws IOException {
        COMPILER.close();
    }

    @TestFactory
    List<DynamicTest> everyBlockCompiles() throws IOException {
        try (Stream<Path> docs = Files.walk(Project.ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(Project.ROOT.resolve("README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .map(file -> {
                        String page = Project.ROOT.relativize(file).toString();
                        return dynamicTest(
                                page,
                                () -> assertThat(String.join("\n", COMPILER.errorsIn(page, Files.readString(file))))
                                        .isEmpty());
                    })
                    .toList();
        }
    }

    @TestFactory
    List<DynamicTest> everySnippetCompiles() throws IOException {
        var tests = new ArrayList<DynamicTest>();
        for (Path file : Project.publishedSources()) {
            List<Block> snippets = Snippets.allIn(Files.readString(file));
            String page = Project.ROOT.relativize(file).toString();
            if (!snippets.isEmpty()) {
                tests.add(dynamicTest(
                        page,
                        () -> assertThat(String.join("\n", COMPILER.errorsIn(page, snippets)))
                                .isEmpty()));
            }
        }
        return tests;
    }

    @Test
    void anErrorInASnippetNamesItsLine() throws IOException {
        assertThat(COMPILER.errorsIn("Shop.java", Snippets.allIn("""
                /**
                 * <!-- given: Pid<String> shop -->
                 * {@snippet :
                 * if (shop.tell("tea")) {
                 *     shop.tell(1);
                 * }
                 * }
                 *
                 * {@snippet lang = properties :
                 * not java
                 * }
                 */
                """)))
                .singleElement()
                .asString()
                .startsWith("Shop.java:5:");
    }

    @Test
    void theProgramsInTheReadmeRunWithNoWarning(@TempDir Path directory) throws Exception {
        List<Block> programs = Block.allIn(Files.readString(Project.ROOT.resolve("README.md"))).stream()
                .filter(Block::isProgram)
                .toList();
        assertThat(programs).isNotEmpty();
        for (Block program : programs) {
            Path source = Files.writeString(
                    directory.resolve("Main.java"), program.code().source());
            assertThat(Project.java(
                            directory,
                            "--enable-native-access=ALL-UNNAMED",
                            "-cp",
                            Project.CLASS_PATH,
                            source.toString()))
                    .doesNotContain("WARNING");
        }
    }

    @Test
    void fragmentsShareAScope() throws IOException {
        assertThat(COMPILER.errorsIn("page.md", """
                <!-- given: ActorSystem system; long price(String item) throws IOException; -->
                ```java
                // Not static (yet).
                sealed interface Message {}
                record Buy(String item) implements Message {} // static or not
                static final Duration PATIENCE = Duration.ofSeconds(1);
                final class Shop implements Actor<Message> {
                    static int sold;
                    public void receive(Context<Message> ctx, Message message) throws Exception { price("tea"); }
                }
                Pid<Message> shop = system.spawn(Shop::new);
                ```

                1. In a list:

                   <!-- given:
                   import org.slf4j.Logger;
                   Logger log; String system
                   -->
                   ```java
                   try {
                       shop.tell(new Buy(system), PATIENCE);
                   }
                   catch (AskException e) {
                       log.warn("No luck", e);
                   }
                   if (shop.tell(new Buy("tea"))) log.info("Sent");
                   else Thread.sleep(1);
                   ```

                ```java
                var shop = name(); // again
                @Test
                void sells() {}
                private static String name() { return "shop"; }
                ```
                """)).isEmpty();
    }

    @Test
    void errorsNameThePageAndTheLine() throws IOException {
        assertThat(COMPILER.errorsIn("page.md", """
                ```java
                void main() {
                    ActorSystem.create("no implied imports here");
                }
                ```

                ```java
                int fine = 1;

                record Wrong(
                    Missing field) {}
                String text = fine;
                ```
                """))
                .map(error -> error.substring(0, error.indexOf(' ')))
                .containsExactly("page.md:3:", "page.md:11:", "page.md:12:");
    }

    @Test
    void brokenSyntaxIsAnError() throws IOException {
        for (String code : List.of("int x = 1", "foo(...);", "if (true) {", "...", "}")) {
            assertThat(COMPILER.errorsIn("page.md", "```java\n" + code + "\n```\n"))
                    .as(code)
                    .isNotEmpty();
        }
    }
}
