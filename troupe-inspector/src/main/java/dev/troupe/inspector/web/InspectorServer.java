package dev.troupe.inspector.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.troupe.inspector.view.RequestParameters;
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

/** Answers HTTP requests: for the page's own files, which hold no data, and under {@code /api/} for a view's. */
public final class InspectorServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(InspectorServer.class);
    private static final String API = "/api/";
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
            return new Response(status, "text/plain", why);
        }
    }

    private final HttpServer http;
    private final AccessPolicy access;
    private final Views views;
    private final URI uri;
    private final Semaphore working = new Semaphore(VIEWS_AT_ONCE);

    /** Starts listening. */
    public InspectorServer(InetSocketAddress address, AccessPolicy access, Views views) {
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
        } else if (!exchange.getRequestMethod().matches("GET|HEAD")) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            return Response.refusal(405, "The inspector is read-only.");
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
            return views.answer(name, RequestParameters.of(request))
                    .map(answer -> new Response(200, "application/json", ViewJson.of(answer)))
                    .orElseGet(() -> Response.refusal(404, "This system has no such view."));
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
