package dev.troupe.examples.web;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Blocking calls to one HTTP server. Any thread may use it. */
public final class JsonClient implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** What the server answered. A body that is not JSON, such as an error page, is one string. */
    public record Response(int status, JsonNode body) {
        /** Returns the body as a record, or throws unless the status is 2xx. */
        public <T> T as(Class<T> type) throws IOException {
            if (status / 100 != 2) {
                throw new IOException("The server answered " + status + ": " + body);
            }
            return JsonMapper.shared().treeToValue(body, type);
        }
    }

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Executors.newVirtualThreadPerTaskExecutor())
            .build();
    private final URI server;

    /** Creates a client. It connects with its first call. */
    public JsonClient(URI server) {
        this.server = server;
    }

    /** Gets a path. */
    public Response get(String path) throws IOException, InterruptedException {
        return send(request(path));
    }

    /** Posts a value as JSON. The headers are names and values in turn. */
    public Response post(String path, Object body, String... headers) throws IOException, InterruptedException {
        var request = request(path)
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofByteArray(JsonMapper.shared().writeValueAsBytes(body)));
        return send(headers.length == 0 ? request : request.headers(headers));
    }

    /** Gets a path, and returns the lines of the answer as they arrive. Close the stream. */
    public Stream<String> lines(String path, String... headers) throws IOException, InterruptedException {
        var request = headers.length == 0 ? request(path) : request(path).headers(headers);
        return http.send(request.build(), BodyHandlers.ofLines()).body();
    }

    @Override
    public void close() {
        http.shutdownNow();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(server.resolve(path)).timeout(TIMEOUT);
    }

    private Response send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
        boolean json = response.headers().firstValue("Content-Type").orElse("").startsWith("application/json");
        return new Response(
                response.statusCode(),
                json ? JsonMapper.shared().readTree(response.body()) : StringNode.valueOf(response.body()));
    }
}
