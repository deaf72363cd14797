package dev.troupe.examples.web;

import dev.troupe.AskException;
import dev.troupe.durable.StoreException;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpResponseException;
import io.javalin.json.JavalinJackson3;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP server on loopback. Each request has a virtual thread, so a handler may block in an ask. */
public final class LocalServer implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    // Jetty's default is 30 s, as is an ask's timeout. An answer that is written as the two expire is lost or cut
    // short.
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);

    private static final JsonMapper STRICT = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .build();

    private final Javalin javalin;

    /** Starts serving, on a free port if the port is 0. An {@link IllegalArgumentException} in a handler is a 400. */
    public LocalServer(int port, Consumer<RoutesConfig> api) {
        javalin = Javalin.start(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.concurrency.useVirtualThreads = true;
            config.jsonMapper(new JavalinJackson3(STRICT, true));
            config.jetty.addConnector((server, http) -> {
                http.setOutputBufferSize(4096); // thousands of streams are open at once
                var connector = new ServerConnector(server, new HttpConnectionFactory(http));
                connector.setHost(HOST);
                connector.setPort(port);
                connector.setAcceptQueueSize(4096);
                connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
                return connector;
            });
            config.routes
                    .exception(HttpResponseException.class, (e, http) -> refuse(http, e.getStatus(), e))
                    .exception(IllegalArgumentException.class, (e, http) -> refuse(http, 400, e))
                    .exception(AskException.class, LocalServer::refuseAsk)
                    .exception(StoreException.class, (e, http) -> refuse(http, 503, e))
                    .before(LocalServer::refuseWebPages);
            api.accept(config.routes);
        });
    }

    /** Returns a request's body, or throws {@link IllegalArgumentException} if it is not JSON of that shape. */
    public static <T> T body(Context http, Class<T> type) {
        try {
            T body = STRICT.readValue(http.bodyAsBytes(), type);
            if (body == null) {
                throw new IllegalArgumentException("The body must be a JSON object");
            }
            return body;
        } catch (JacksonException e) {
            throw e.getCause() instanceof IllegalArgumentException refused
                    ? refused
                    : new IllegalArgumentException("The body cannot be read: " + e.getOriginalMessage(), e);
        }
    }

    /** Returns its address, with no path. */
    public URI url() {
        return URI.create("http://" + HOST + ":" + javalin.port());
    }

    @Override
    public void close() {
        javalin.stop();
    }

    // There is no login, and a page in the user's browser can reach loopback too.
    private static void refuseWebPages(Context http) {
        if (http.header("Origin") != null
                || !Set.of(HOST, "localhost").contains(http.req().getServerName())) {
            throw new ForbiddenResponse("This server answers only programs that call it as localhost");
        }
    }

    private static void refuseAsk(AskException failure, Context http) {
        if (failure.reason() == AskException.Reason.FAILED
                && failure.getCause() instanceof IllegalArgumentException refused) {
            refuse(http, 400, refused);
        } else {
            refuse(http, 503, failure);
        }
    }

    private static void refuse(Context http, int status, Exception cause) {
        http.status(status).json(Map.of("error", String.valueOf(cause.getMessage())));
    }
}
