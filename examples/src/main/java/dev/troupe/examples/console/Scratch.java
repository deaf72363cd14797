package dev.troupe.examples.console;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder for a store, deleted on close. */
public final class Scratch implements AutoCloseable {
    private final Path folder;

    /** Makes the folder. */
    public Scratch() throws IOException {
        folder = Files.createTempDirectory("troupe-demo");
    }

    /** Returns where the store goes. */
    public Path store() {
        return folder.resolve("store.db");
    }

    @Override
    public void close() throws IOException {
        try (var files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}
