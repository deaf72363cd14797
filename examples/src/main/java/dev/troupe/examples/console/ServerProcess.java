package dev.troupe.examples.console;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server in a JVM of its own, on this one's class path. It ends with this JVM at the latest. */
public final class ServerProcess implements AutoCloseable {
    private static final String READY = "Serving ";

    private final Process process;
    private final URI url;

    /** Starts a main class, and blocks until it has called {@link #serve}. */
    public ServerProcess(Class<?> main, String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1", // it lives for seconds
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        url = process.inputReader()
                .lines()
                .filter(line -> line.startsWith(READY))
                .map(line -> URI.create(line.substring(READY.length())))
                .findFirst()
                .orElseThrow(() -> new IOException(main.getSimpleName() + " did not start"));
    }

    /** In the child: tells the parent the server's address, and blocks for as long as the parent lives. */
    public static void serve(URI url) throws IOException {
        System.out.println(READY + url);
        System.in.transferTo(OutputStream.nullOutputStream());
    }

    /** Returns the server's address. */
    public URI url() {
        return url;
    }

    /** Returns the process id. */
    public long pid() {
        return process.pid();
    }

    /** Kills it, as {@code kill -9} does, and blocks until it is gone. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
