package dev.troupe.inspector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.troupe.inspector.action.Actions;
import dev.troupe.inspector.view.RequestParameters;
import dev.troupe.inspector.view.RequestRefusedException;
import dev.troupe.inspector.view.Views;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers HTTP requests: for the page's own files, which hold no data, and under {@code /api/} for views and actions. */
public final class InspectorServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(InspectorServer.class);
    private static final String API = "/api/";
    private static final String ACTIONS = API + "actions/";
    private static final int LARGEST_BODY = 1 << 20;
    private static final int VIEWS_AT_ONCE = 8;
    private static final Pattern FILE = Pattern.compile("/([a-z]+\\.(html|css|js|svg))");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
    private static final Map<String, String> ALWAYS = Map.of(
            "Content-Security-Policy",
                    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'",
            "Cross-Origin-Resource-Policy", "same-origin",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private record Response(int status, String type, String body) {
        static Response refusal(int status, String why) {
            return json(status, new Refusal(why));
        }

        static Response json(int status, Record body) {
            return new Response(status, "application/json", ViewJson.of(body));
        }
    }

    private record Refusal(String error) {}

    private final HttpServer http;
    private final AccessPolicy access;
    private final Views views;
    private final Actions actions;
    private final URI uri;
    private final Semaphore working = new Semaphore(VIEWS_AT_ONCE);

    /** Starts listening. */
    public InspectorServer(InetSocketAddress address, AccessPolicy access, Views views, Actions actions) {
        this.actions = actions;
        this.access = access;
        this.views = views;
        try {
            http = HttpServer.create(address, 0, "/", this::serve);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The inspector cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                            + e.getMessage() + ". Give it another port, or 0 for any free one.",
                    e);
        }
        uri = uri(address.getAddress(), http.getAddress().getPort());
        http.setExecutor(Thread::startVirtualThread);
        http.start();
    }

    private static URI uri(InetAddress listen, int port) {
        try {
            String host = listen.isAnyLocalAddress() ? "localhost" : listen.getHostAddress();
            return new URI("http", null, host, port, "/", null, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Returns the page's address. */
    public URI uri() {
        return uri;
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = respond(exchange);
            Headers headers = exchange.getResponseHeaders();
            ALWAYS.forEach(headers::set);
            headers.set("Connection", "close"); // or Nagle's algorithm holds a long answer back for 40 ms
            headers.set("Content-Type", response.type() + "; charset=utf-8");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(response.status(), -1);
            } else {
                byte[] body = response.body().getBytes(UTF_8);
                exchange.sendResponseHeaders(response.status(), body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Response respond(HttpExchange exchange) throws IOException {
        Headers request = exchange.getRequestHeaders();
        String path = exchange.getRequestURI().getRawPath();
        if (!access.isOwnHost(request.getFirst("Host"))) {
            return Response.refusal(
                    403, "The Host header does not name this inspector. Use localhost, or see Builder.allowHost.");
        } else if (path.startsWith(ACTIONS)) {
            return act(path.substring(ACTIONS.length()), exchange);
        } else if (!exchange.getRequestMethod().matches("GET|HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Response.refusal(405, "Views and files can only be read.");
        } else if (!path.startsWith(API)) {
            return file(path.equals("/") ? "/index.html" : path);
        } else if ("cross-site".equals(request.getFirst("Sec-Fetch-Site"))) {
            return Response.refusal(403, "Other sites may not use the inspector.");
        } else if (!access.isAuthorized(request.getFirst("Authorization"))) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            return Response.refusal(401, "This inspector needs the header Authorization: Bearer and its token.");
        }
        return view(path.substring(API.length()), exchange.getRequestURI());
    }

    private Response act(String name, HttpExchange exchange) throws IOException {
        Headers request = exchange.getRequestHeaders();
        if (!exchange.getRequestMethod().equals("POST")) {
            exchange.getResponseHeaders().set("Allow", "POST");
            return Response.refusal(405, "An action must be a POST.");
        } else if (!access.hasActions()) {
            return Response.refusal(403, "Actions are off. See Builder.actionToken.");
        } else if (!access.isOwnOrigin(
                request.getFirst("Origin"),
                request.getFirst("Sec-Fetch-Site"),
                String.valueOf(request.getFirst("Host")))) {
            return Response.refusal(403, "Pages of other origins may not use the inspector's actions.");
        } else if (!access.mayAct(request.getFirst("Authorization"))) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            return Response.refusal(401, "That is not the action token.");
        }
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) {
            return Response.refusal(413, "The body of an action may have 1 MiB at most.");
        }
        try {
            return Response.json(
                    200,
                    actions.run(
                            name, body, exchange.getRemoteAddress().getAddress().getHostAddress()));
        } catch (RequestRefusedException e) {
            return Response.refusal(e.status(), String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException e) {
            return Response.refusal(400, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            log.warn("The inspector could not begin the action {}", name, e);
            return Response.refusal(503, "Nothing was changed: " + views.describe(e));
        }
    }

    private static Response file(String path) throws IOException {
        Matcher name = FILE.matcher(path);
        try (InputStream file = name.matches() ? InspectorServer.class.getResourceAsStream(name.group(1)) : null) {
            return file == null
                    ? Response.refusal(404, "There is no such file.")
                    : new Response(200, TYPES.getOrDefault(name.group(2), ""), new String(file.readAllBytes(), UTF_8));
        }
    }

    private Response view(String name, URI request) {
        if (!working.tryAcquire()) {
            return Response.refusal(503, "The inspector is already working on " + VIEWS_AT_ONCE + " requests.");
        }
        try {
            Views.Answer answer = views.answer(name, RequestParameters.of(request));
            return Response.json(answer.status(), answer);
        } catch (RequestRefusedException e) {
            return Response.refusal(e.status(), String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            log.debug("The inspector could not show its {} view", name, e); // the page asks again every second
            return Response.refusal(500, "The inspector could not show this: " + views.describe(e));
        } finally {
            working.release();
        }
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
