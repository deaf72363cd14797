package dev.troupe.shop;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The application on a free loopback port, and a client for it. */
record RunningShop(ConfigurableApplicationContext context, int port) implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    /** Starts it with no {@code DataSource}. */
    static RunningShop onSqlite(Path file, List<Class<?>> more, String... properties) {
        return start(
                more,
                Stream.concat(
                        Stream.of(properties),
                        Stream.of(
                                "troupe.store.file=" + file,
                                "spring.autoconfigure.exclude=" + DataSourceAutoConfiguration.class.getName())));
    }

    /** Starts it on its own {@code DataSource}. */
    static RunningShop onPostgres(String url, List<Class<?>> more, String... properties) {
        return start(
                more,
                Stream.concat(
                        Stream.of(properties),
                        Stream.of(
                                "spring.profiles.active=postgres",
                                "spring.datasource.url=" + url,
                                "spring.autoconfigure.exclude=" + HibernateJpaAutoConfiguration.class.getName())));
    }

    private static RunningShop start(List<Class<?>> more, Stream<String> properties) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(Shop.class)
                .sources(more.toArray(Class<?>[]::new))
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "spring.flyway.enabled=false",
                        "spring.data.jpa.repositories.enabled=false",
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn")
                .run(properties.map("--"::concat).toArray(String[]::new));
        return new RunningShop(context, context.getEnvironment().getRequiredProperty("local.server.port", int.class));
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(assertion);
    }

    String get(String path) {
        return send(request(path)).body();
    }

    String post(String path) {
        return send(request(path).POST(HttpRequest.BodyPublishers.noBody())).body();
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(60));
    }

    static HttpResponse<String> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Override
    public void close() {
        context.close();
    }
}
