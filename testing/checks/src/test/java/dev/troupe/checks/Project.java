package dev.troupe.checks;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The repository, and the published modules as this module's class path has them. */
final class Project {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    static final String CLASS_PATH = System.getProperty("java.class.path");

    static final List<ModuleDescriptor> MODULES = Project.class
            .getClassLoader()
            .resources("module-info.class")
            .map(Project::read)
            .filter(module -> module.name().startsWith("dev.troupe"))
            .toList();

    /** The packages that are exported to everyone. */
    static final List<String> API_PACKAGES = apiPackages();

    private Project() {}

    /** Returns the main classes of every module on the class path. They are read once. */
    static JavaClasses classes() {
        return Imported.CLASSES;
    }

    private static final class Imported {
        static final JavaClasses CLASSES = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .withImportOption(location -> !location.contains("/test-classes/"))
                .importPackages("dev.troupe");
    }

    /** Returns the directories of the published modules that have code. */
    static List<Path> publishedModules() throws IOException {
        try (Stream<Path> entries = Files.list(ROOT)) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith("troupe-"))
                    .filter(module -> Files.isDirectory(module.resolve("src/main/java")))
                    .sorted()
                    .toList();
        }
    }

    static List<Path> publishedSources() throws IOException {
        var sources = new ArrayList<Path>();
        for (Path module : publishedModules()) {
            try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
                files.filter(file -> file.toString().endsWith(".java")).sorted().forEach(sources::add);
            }
        }
        return sources;
    }

    private static List<String> apiPackages() {
        try {
            var packages = new ArrayList<String>();
            for (Path module : publishedModules()) {
                Pattern.compile("exports ([\\w.]+);")
                        .matcher(Files.readString(module.resolve("src/main/java/module-info.java")))
                        .results()
                        .forEach(export -> packages.add(export.group(1)));
            }
            return packages;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> apiOf(ModuleDescriptor module) {
        return module.exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .toList();
    }

    /** Runs a JVM in a directory, and returns what it printed. It fails the test unless that JVM ends well. */
    static String java(Path directory, String... arguments) throws IOException, InterruptedException {
        var command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(arguments));
        Path output = directory.resolve("output.txt");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor())
                    .as("the exit status after:%n%s", Files.readString(output))
                    .isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }

    private static ModuleDescriptor read(URL url) {
        try (InputStream in = url.openStream()) {
            return ModuleDescriptor.read(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
