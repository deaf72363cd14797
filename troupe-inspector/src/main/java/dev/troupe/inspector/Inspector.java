package dev.troupe.inspector;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.inspector.action.Actions;
import dev.troupe.inspector.view.Views;
import dev.troupe.inspector.watch.SystemWatcher;
import dev.troupe.inspector.web.AccessPolicy;
import dev.troupe.inspector.web.InspectorServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a live web page that shows an actor system. The page can change nothing unless it has an {@linkplain Builder#actionToken action token}.
 * While no page is open, messages cost
 * what they cost without an inspector. It closes with its system.
 *
 * {@snippet :
 * var system = ActorSystem.create("shop");
 * Inspector.start(system); // http://127.0.0.1:7171/
 * }
 *
 * <p>To reach it from other machines, give it an address and a token:
 *
 * {@snippet :
 * Inspector.builder(ActorSystem.create("shop"))
 *         .address(new InetSocketAddress(7171))
 *         .token(System.getenv("INSPECTOR_TOKEN"))
 *         .allowHost("shop.internal")
 *         .start();
 * }
 */
public final class Inspector implements AutoCloseable {
    /** The port that it listens on, unless told otherwise. */
    public static final int DEFAULT_PORT = 7171;

    private static final Logger log = LoggerFactory.getLogger(Inspector.class);

    private final SystemRuntime systemRuntime;
    private final SystemWatcher watch;
    private final InspectorServer server;
    private final SystemExtension attachment = new SystemExtension() {
        @Override
        public void afterActorsStop() {
            close(); // last, since a shutdown that hangs is worth a look
        }
    };

    private Inspector(SystemRuntime systemRuntime, InetSocketAddress address, AccessPolicy access, boolean contents) {
        this.systemRuntime = systemRuntime;
        watch = new SystemWatcher(systemRuntime, contents);
        var views = new Views(watch, access.hasActions());
        server = new InspectorServer(address, access, views, new Actions(systemRuntime, views));
    }

    /** Starts an inspector on the loopback address, at {@link #DEFAULT_PORT}. See {@link Builder#start}. */
    public static Inspector start(ActorSystem system) {
        return builder(system).start();
    }

    /** Starts an inspector on the loopback address. Port 0 picks a free one. See {@link Builder#start}. */
    public static Inspector start(ActorSystem system, int port) {
        return builder(system).address(loopback(port)).start();
    }

    /** Returns a builder for an inspector with other settings. */
    public static Builder builder(ActorSystem system) {
        return new Builder(SystemRuntime.of(system));
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** Returns where a browser on this machine finds the page. It does not hold the token. */
    public URI uri() {
        return server.uri();
    }

    /** Frees the port and stops watching. Closing again has no effect. */
    @Override
    public void close() {
        systemRuntime.detach(attachment);
        server.close();
        watch.close();
    }

    @Override
    public String toString() {
        return "Inspector[" + systemRuntime.name() + " at " + uri() + "]";
    }

    /** The settings of an inspector. */
    public static final class Builder {
        private final SystemRuntime systemRuntime;
        private final Set<String> hosts = new HashSet<>();
        private InetSocketAddress address = loopback(DEFAULT_PORT);
        private @Nullable String token;
        private @Nullable String actionToken;
        private boolean contents;

        private Builder(SystemRuntime systemRuntime) {
            this.systemRuntime = systemRuntime;
        }

        /**
         * Sets where it listens. Any address but a loopback one needs a {@link #token}.
         *
         * @throws IllegalArgumentException if the address is unresolved
         */
        public Builder address(InetSocketAddress listen) {
            if (Objects.requireNonNull(listen, "The address is null").isUnresolved()) {
                throw new IllegalArgumentException("The inspector's host is unknown: " + listen.getHostString());
            }
            address = listen;
            return this;
        }

        /**
         * Sets the secret that a visitor must give, on loopback too.
         *
         * @throws IllegalArgumentException unless it is 16 to 1,024 visible ASCII characters
         */
        public Builder token(String secret) {
            token = checked(secret, "token");
            return this;
        }

        /**
         * Switches on the actions, such as retrying a run or redelivering a dead letter, for those who give this secret. It
         * is needed on loopback too, must differ from the {@link #token}, and also lets its holder read.
         *
         * @throws IllegalArgumentException unless it is 16 to 1,024 visible ASCII characters
         */
        public Builder actionToken(String secret) {
            actionToken = checked(secret, "action token");
            return this;
        }

        private static String checked(String secret, String name) {
            if (!Objects.requireNonNull(secret, () -> "The " + name + " is null")
                    .matches("[!-~]{16,1024}")) {
                throw new IllegalArgumentException(
                        "The inspector's " + name + " must be 16 to 1,024 visible ASCII characters, with no space");
            }
            return secret;
        }

        /**
         * Adds a name that may stand in the {@code Host} header, besides {@code localhost} and IP addresses. It needs a
         * {@link #token}, since it means that the page is reached from elsewhere, perhaps through a proxy.
         *
         * @throws IllegalArgumentException unless it is a plain host name, with no scheme or port
         */
        public Builder allowHost(String name) {
            if (!Objects.requireNonNull(name, "The host is null").matches("[\\w.-]+")) {
                throw new IllegalArgumentException(
                        "Give a host name with no scheme, port or wildcard, not " + Paths.quote(name));
            }
            hosts.add(name.toLowerCase(Locale.ROOT));
            return this;
        }

        /**
         * Sets whether the page shows each message's {@code toString()}, and the text of exceptions. By default it shows
         * only their classes and stack frames.
         */
        public Builder showContents(boolean show) {
            contents = show;
            return this;
        }

        /**
         * Starts listening, and logs the page's address.
         *
         * @throws IllegalArgumentException if the page could be reached from another machine, and there is no token
         * @throws java.io.UncheckedIOException if it cannot listen, because the port is taken for example
         * @throws IllegalStateException if the system is closed
         */
        public Inspector start() {
            var inspector = new Inspector(
                    systemRuntime,
                    address,
                    new AccessPolicy(address.getAddress(), token, actionToken, hosts),
                    contents);
            inspector.watch.open();
            try {
                systemRuntime.attach(inspector.attachment);
            } catch (IllegalStateException closed) {
                inspector.close();
                throw closed;
            }
            log.info("The inspector of {} is at {}", systemRuntime.name(), inspector.uri());
            return inspector;
        }
    }
}
