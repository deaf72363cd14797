package dev.troupe.examples.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.javalin.http.Context;
import java.time.Duration;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.junit.jupiter.api.Test;

class LocalServerTest {
    @Test
    void theServerKeepsAConnectionForLongerThanItsClientWaits() throws Exception {
        try (var server = new LocalServer(0, routes -> routes.get("/idle", http -> http.json(idleMillis(http))));
                var client = new JsonClient(server.url())) {
            assertThat(Duration.ofMillis(client.get("/idle").as(Long.class))).isGreaterThan(JsonClient.TIMEOUT);
        }
    }

    @Test
    void anErrorPageReachesTheCallerWithItsStatusAndText() throws Exception {
        try (var server = new LocalServer(
                        0,
                        routes -> routes.get("/page", http -> http.status(502).html("<h1>No upstream</h1>")));
                var client = new JsonClient(server.url())) {
            JsonClient.Response response = client.get("/page");

            assertThatIOException()
                    .isThrownBy(() -> response.as(Long.class))
                    .withMessageContainingAll("502", "<h1>No upstream</h1>");
        }
    }

    private static long idleMillis(Context http) {
        return ServletContextRequest.getServletContextRequest(http.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint()
                .getIdleTimeout();
    }
}
