package dev.troupe.checks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixtures.TestPostgres;
import java.io.File;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that is a named module, set up as {@code docs/setup.md} says. */
class ModulePathTest {
    private static final Path SOURCES = Project.ROOT.resolve("testing/checks/src/test/resources/modular");
    private static final String SHOP = "com.example.shop";

    @Test
    void storesClustersWorkflowsAndTheTestKitWorkWithNoWarning(@TempDir Path directory) throws Exception {
        String modules =
                neededBy("dev.troupe.cluster", "dev.troupe.workflow", "org.xerial.sqlitejdbc", "org.postgresql.jdbc")
                        + File.pathSeparator
                        + directory.resolve("shop");
        String kit = entries()
                .filter(entry -> entry.toString().contains("troupe-testkit"))
                .findFirst()
                .orElseThrow()
                .toString();
        javac(
                "-p",
                modules,
                "-d",
                directory.resolve("shop"),
                SOURCES.resolve("shop/module-info.java"),
                SOURCES.resolve("shop/com/example/shop/Orders.java"),
                SOURCES.resolve("shop/com/example/shop/Shop.java"));
        javac(
                "-p",
                modules,
                "--add-modules",
                SHOP,
                "-cp",
                kit,
                "-d",
                directory.resolve("tests"),
                SOURCES.resolve("Tests.java"));
        String flag = Pattern.compile("--enable-native-access=\\S*netty[\\w.,]*")
                .matcher(Files.readString(Project.ROOT.resolve("docs/setup.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group();

        try (var database = TestPostgres.schema()) {
            assertThat(Project.java(
                            directory,
                            flag,
                            "-p",
                            modules,
                            "--add-modules",
                            SHOP,
                            "-cp",
                            kit + File.pathSeparator + "tests",
                            "Tests",
                            database.url()))
                    .containsSubsequence(
                            "simulated 1",
                            "stored 2",
                            "stored 4",
                            "stored a 6 CANCELLED",
                            "remote a 6 CANCELLED",
                            "remote 3")
                    .doesNotContain("WARNING");
        }
    }

    private static Stream<Path> entries() {
        return Stream.of(Project.CLASS_PATH.split(File.pathSeparator)).map(Path::of);
    }

    private static String neededBy(String... roots) {
        return ModuleLayer.boot()
                .configuration()
                .resolve(ModuleFinder.of(entries().toArray(Path[]::new)), ModuleFinder.of(), Set.of(roots))
                .modules()
                .stream()
                .map(each -> Path.of(each.reference().location().orElseThrow()).toString())
                .collect(joining(File.pathSeparator));
    }

    private static void javac(Object... arguments) {
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, words))
                .isZero();
    }
}
