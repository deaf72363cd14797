package dev.troupe.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.inspector.WithPage.Clerk;
import dev.troupe.inspector.WithPage.Job;
import dev.troupe.inspector.WithPage.Note;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the server says on the wire. */
class ServingTest {
    private static final String TOKEN = "0123456789abcdef";
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final ActorSystem system = ActorSystem.create("shop");
    private Inspector inspector = Inspector.start(system, 0);

    @AfterEach
    void close() {
        system.close();
    }

    private String send(String request, String... headers) throws IOException {
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), inspector.uri().getPort())) {
            String head = request + " HTTP/1.1\r\nConnection: close\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private String get(String path) throws IOException {
        return send("GET " + path, "Host: localhost");
    }

    private List<String> found(String text) throws IOException {
        String response = get("/api/search?q=" + URLEncoder.encode(text, UTF_8));
        JsonNode answer = JsonMapper.shared().readTree(response.substring(response.indexOf("\r\n\r\n")));
        return answer.at("/view/actors").findValuesAsString("path");
    }

    @Test
    void itListensOnLoopbackAndServesThePageUnderAStrictPolicy() throws IOException {
        assertThat(InetAddress.ofLiteral(inspector.uri().getHost()).isLoopbackAddress())
                .isTrue();
        assertThat(get("/"))
                .startsWith("HTTP/1.1 200")
                .contains("default-src 'self'", "frame-ancestors 'none'", "nosniff", "<title>Troupe</title>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/app.js", "/api/overview"})
    void anotherSitesNameInTheHostHeaderIsRefused(String path) throws IOException {
        assertThat(send("GET " + path, "Host: example.test")).startsWith("HTTP/1.1 403");
        assertThat(send("GET " + path, "Accept: */*")).startsWith("HTTP/1.1 403");
    }

    @Test
    void anotherSitesPageGetsNoData() throws IOException {
        assertThat(send("GET /api/overview", "Host: localhost", "Sec-Fetch-Site: cross-site"))
                .startsWith("HTTP/1.1 403");
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST", "PUT", "DELETE", "PATCH", "OPTIONS"})
    void itIsReadOnly(String method) throws IOException {
        assertThat(send(method + " /api/actors", "Host: localhost")).startsWith("HTTP/1.1 405");
    }

    @ParameterizedTest
    @CsvSource({
        "/Server.class, 404",
        "/../web/app.js, 404",
        "/missing.js, 404",
        "/api/missing, 404",
        "/api/search?q=%zz, 400",
        "/api/search, 200",
        "/api/search?q=%25, 200",
        "/api/search?q=/, 200",
        "/api/actors?actor=/user/, 200",
        "/api/actors?actor=/user//$, 200",
        "/api/actors?actor=nonsense&open, 200",
        "/api/crashes?crash=x, 200",
        "/api/dead-letters?reason=x, 400"
    })
    void oddRequestsGetOrdinaryAnswers(String path, int status) throws IOException {
        assertThat(get(path)).startsWith("HTTP/1.1 " + status);
    }

    @Test
    void aTokenGuardsEveryView() throws IOException {
        inspector = Inspector.builder(system)
                .address(ANY_PORT)
                .token(TOKEN)
                .allowHost("Shop.Example.test")
                .start();
        String host = "Host: shop.example.test:443";

        for (String view : List.of("overview", "actors", "waits", "crashes", "dead-letters", "search")) {
            assertThat(send("GET /api/" + view, host)).startsWith("HTTP/1.1 401");
            assertThat(send("GET /api/" + view, host, "Authorization: Bearer " + TOKEN + "0"))
                    .startsWith("HTTP/1.1 401");
            assertThat(send("GET /api/" + view, host, "Authorization: Bearer " + TOKEN))
                    .startsWith("HTTP/1.1 200");
        }
        assertThat(inspector.uri() + " " + inspector).doesNotContain(TOKEN);
    }

    @Test
    void noViewSendsTheContentsOfAMessage() throws Exception {
        record Secret(String text, CountDownLatch entered, CountDownLatch over) implements Job {
            @Override
            public void run(Context<Job> ctx) throws InterruptedException {
                entered.countDown();
                over.await();
            }
        }
        get("/api/overview");
        var secret = new Secret("hunter2", new CountDownLatch(1), new CountDownLatch(1));
        Pid<Job> clerk = system.spawn("clerk", Props.of(Clerk::new).mailbox(1));
        clerk.tell(new Note("hunter2"));
        clerk.tell(secret);
        secret.entered().await();
        clerk.tell(new Note("hunter2"));
        clerk.tell(new Note("hunter2"), Duration.ZERO);

        String all = "";
        for (String view : List.of("overview", "actors?actor=/user/clerk", "waits", "dead-letters", "search?q=clerk")) {
            all = all.concat(get("/api/" + view));
        }
        secret.over().countDown();
        assertThat(all).contains("Secret", "Note", "MAILBOX_FULL").doesNotContain("hunter2");
    }

    @Test
    void noViewSendsTheTextOfAnExceptionOrOfItsCauses() throws IOException {
        var crash = new IllegalStateException("hunter2", new ArithmeticException("hunter2\n\tat hunter2"));
        crash.addSuppressed(new IOException("hunter2", crash));
        Pid<Job> clerk = system.spawn("clerk", Clerk::new);
        clerk.tell(new WithPage.Fail(crash));
        system.poison(clerk).join();

        for (String view :
                List.of("overview", "actors?actor=/user/clerk", "crashes", "dead-letters", "search?q=clerk")) {
            assertThat(get("/api/" + view)).contains("IllegalStateException").doesNotContain("hunter2");
        }
        assertThat(get("/api/crashes"))
                .contains(
                        "at dev.troupe.inspector.ServingTest",
                        "Caused by: java.lang.ArithmeticException",
                        "Suppressed: java.io.IOException");
    }

    @Test
    void searchFindsPartsOfPathsAndStartsNoEntity() throws Exception {
        var users = system.entities("users", _ -> Props.of(Clerk::new));
        users.get("a/b+c").tell(new Note(""));
        users.get("ann").tell(new Note(""));
        var spawned = new CountDownLatch(1);
        system.spawn("orders", Clerk::new).tell(ctx -> {
            ctx.spawn("anna", Clerk::new);
            spawned.countDown();
        });
        spawned.await();

        assertThat(found("ann")).containsExactly("/user/users/ann", "/user/orders/anna");
        assertThat(found("ders/AN")).containsExactly("/user/orders/anna");
        assertThat(found("/user/orders")).containsExactly("/user/orders");
        assertThat(found("/user/users")).hasSize(2);
        assertThat(found("/user/users/")).hasSize(2);
        assertThat(found("/user/users/a%2Fb+c")).containsExactly("/user/users/a%2Fb+c");
        assertThat(found("a/b")).containsExactly("/user/users/a%2Fb+c");
        assertThat(found("/user/users/bob")).isEmpty();
        get("/api/actors?actor=/user/users/bob");
        assertThat(system.stats().actors()).isEqualTo(4);
    }

    @Test
    void badSettingsAreNamed() {
        Inspector.Builder builder = Inspector.builder(system).address(ANY_PORT);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.token("short"))
                .withMessageContaining("16");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.allowHost("https://shop.test"))
                .withMessageContaining("no scheme");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.address(InetSocketAddress.createUnresolved("shop.test", 0)))
                .withMessageContaining("shop.test");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.allowHost("shop.test").start())
                .withMessageContaining("needs a token");
        assertThatThrownBy(() -> Inspector.start(system, inspector.uri().getPort()))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining(":" + inspector.uri().getPort());
    }

    @Test
    void itClosesWithItsSystem() throws IOException { // G10
        assertThat(get("/api/overview")).startsWith("HTTP/1.1 200");

        system.close();

        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("troupe-inspector"));
        assertThatThrownBy(() -> get("/")).isInstanceOf(ConnectException.class);
        inspector.close();
        assertThatIllegalStateException().isThrownBy(() -> Inspector.start(system, 0));
    }
}
