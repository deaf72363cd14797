package dev.troupe.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads what packaging has made, so it runs after the unit tests, in the profile that builds the Javadoc. */
class JavadocIT {
    @Test
    void thePublishedJavadocHoldsTheApiPackagesAndNoOthers() throws IOException {
        var documented = new TreeSet<String>();
        for (Path module : Project.publishedModules()) {
            Path pages = module.resolve("target/reports/apidocs");
            try (Stream<Path> files = Files.walk(pages)) {
                files.filter(file -> file.endsWith("package-summary.html"))
                        .map(file -> pages.relativize(file.getParent()))
                        .forEach(path -> documented.add(
                                path.subpath(1, path.getNameCount()).toString().replace(File.separatorChar, '.')));
            }
        }
        assertThat(documented).containsExactlyInAnyOrderElementsOf(Project.API_PACKAGES);
    }
}
