package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Each integration runs on a class path that lacks the others' libraries, and all of Troupe but its core. */
class OptionalLibrariesTest {
    private static String answer(ActorSystem system) {
        try (system) {
            ClassLoader loader = OptionalLibrariesTest.class.getClassLoader();
            return Observed.in(
                    system.spawn(Observed.Worker::new),
                    _ -> loader.equals(Thread.currentThread().getContextClassLoader())
                            ? "answered"
                            : "answered under another class loader");
        }
    }

    public static final class WithMetrics implements Supplier<String> {
        @Override
        public String get() {
            var system = ActorSystem.create("shop");
            ActorMetrics.attach(system, new SimpleMeterRegistry());
            return answer(system);
        }
    }

    public static final class WithTracing implements Supplier<String> {
        @Override
        public String get() {
            var system = ActorSystem.create("shop");
            ActorTracing.attach(system, OpenTelemetry.noop());
            return answer(system);
        }
    }

    public static final class WithTheRest implements Supplier<String> {
        @Override
        public String get() {
            var system = ActorSystem.create("shop");
            ActorLogContext.attach(system);
            ActorFlightEvents.attach(system);
            return answer(system);
        }
    }

    private static Object run(Class<?> program, String absent) throws Exception {
        var urls = new ArrayList<URL>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(troupe-(durable|cluster|workflow)|" + absent + ").*")) {
                urls.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            return ((Supplier<?>)
                            loader.loadClass(program.getName()).getConstructor().newInstance())
                    .get();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    @Test
    void eachNeedsOnlyItsOwnLibrary() throws Exception {
        assertThat(run(WithMetrics.class, "opentelemetry-")).isEqualTo("answered");
        assertThat(run(WithTracing.class, "micrometer-")).isEqualTo("answered");
        assertThat(run(WithTheRest.class, "opentelemetry-|micrometer-")).isEqualTo("answered");
    }
}
