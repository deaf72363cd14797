package dev.troupe.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.spring.SpringActors;
import dev.troupe.spring.TroupeAutoConfiguration;
import jakarta.annotation.PreDestroy;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The starter alone, in small contexts. */
@Timeout(120)
class StarterTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(TroupeAutoConfiguration.class));

    @TempDir
    Path directory;

    record Heard(BlockingQueue<String> words) {}

    record Listener(Heard heard) implements DurableActor<String, String, String> {
        @Override
        public String initial() {
            return "";
        }

        @Override
        public String apply(String state, String event) {
            return event;
        }

        @Override
        public void receive(DurableContext<String, String, String> ctx, String word) {
            heard.words().add(word);
        }
    }

    static class Types {
        @Bean
        EntityType<String> listeners(SpringActors actors) {
            return EntityType.of("listeners", String.class, String.class, String.class, actors.factory(Listener.class));
        }

        @Bean
        EntityType<Cart.Command> carts() {
            return EntityType.of(
                    "carts", Cart.Command.class, Cart.Added.class, Long.class, () -> new Cart(new Prices()));
        }
    }

    /** Its one bean tells an entity while that entity's own dependency is still being made. */
    static class EarlySender {
        @Bean
        Heard heard(DurableEntities<String> listeners) {
            listeners.get("l-1").tell("early");
            return new Heard(new LinkedBlockingQueue<>());
        }
    }

    private ApplicationContextRunner onSqlite() {
        return runner.withPropertyValues(
                "troupe.store.type=sqlite", "troupe.store.file=" + directory.resolve("shop.db"));
    }

    private static String failureOf(ApplicationContextRunner runner) {
        var messages = new StringBuilder();
        runner.run(context -> {
            assertThat(context).hasFailed();
            for (Throwable cause = context.getStartupFailure(); cause != null; cause = cause.getCause()) {
                messages.append(cause.getMessage()).append('\n');
            }
        });
        return messages.toString();
    }

    @Test
    void byDefaultThereIsASystemNamedAfterTheApplicationAndNoStore() {
        runner.withPropertyValues("spring.application.name=Tea Shop").run(context -> {
            assertThat(context.getBean(ActorSystem.class).name()).isEqualTo("Tea-Shop");
            assertThat(context).doesNotHaveBean(Durable.class);
        });
    }

    @Test
    void propertiesReachTheSystem() {
        runner.withPropertyValues("troupe.name=till", "troupe.ask-timeout=20ms").run(context -> {
            var system = context.getBean(ActorSystem.class);
            Pid<Reply<String>> silent = system.spawn(() -> (_, _) -> {});

            assertThat(system.name()).isEqualTo("till");
            assertThatThrownBy(() -> silent.<String>ask(reply -> reply))
                    .isInstanceOf(AskException.class)
                    .hasMessageContainingAll("TIMEOUT", "20 ms");
        });
    }

    @ParameterizedTest
    @CsvSource({"true, /user/echo", "false, null"})
    void theLogContextCanBeSwitchedOff(boolean on, String logged) {
        runner.withPropertyValues("troupe.telemetry.log-context=" + on).run(context -> {
            Pid<Reply<String>> echo = context.getBean(ActorSystem.class)
                    .spawn("echo", () -> (_, reply) -> reply.send(String.valueOf(MDC.get("actor"))));
            assertThat(echo.<String>ask(reply -> reply)).isEqualTo(logged);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            troupe.ask-timout=1s                                      | troupe.ask-timout
            troupe.store.flie=shop.db                                 | troupe.store.flie
            troupe.name=a/b                                           | troupe.name
            troupe.ask-timeout=0s                                     | troupe.ask-timeout
            troupe.close-timeout=soon                                 | troupe.close-timeout
            troupe.stuck-after=-1s                                    | troupe.stuck-after
            troupe.store.type=mysql                                   | troupe.store.type
            troupe.store.type=sqlite                                  | troupe.store.file
            troupe.store.file=shop.db                                 | troupe.store.file
            troupe.store.type=sqlite troupe.store.file=DIR            | troupe.store.file
            troupe.store.type=sqlite troupe.store.file=DIR/a troupe.store.lease=1ms | troupe.store.lease
            troupe.store.type=sqlite troupe.store.file=DIR/a troupe.store.memory-budget=1KB | troupe.store.memory-budget
            troupe.store.type=postgres                                | troupe.store.url
            troupe.store.type=postgres troupe.store.url=jdbc:h2:hunter2 | troupe.store.url
            troupe.store.url=jdbc:h2:hunter2                          | troupe.store.url
            troupe.cluster.enabled=maybe                              | troupe.cluster.enabled
            troupe.cluster.enabled=true                               | troupe.store.type
            troupe.cluster.enabled=true troupe.store.type=sqlite      | troupe.store.type
            troupe.inspector.enabled=true troupe.inspector.port=70000 | troupe.inspector.port
            troupe.inspector.enabled=true troupe.inspector.token=hunter2 | troupe.inspector.token
            troupe.inspector.enabled=true troupe.inspector.allowed-hosts=ops | troupe.inspector.token
            """)
    void aBadPropertyFailsTheStartAndIsNamedWithoutItsSecret(String properties, String named) {
        assertThat(failureOf(runner.withPropertyValues(
                        properties.replace("DIR", directory.toString()).split(" "))))
                .contains(named)
                .doesNotContain("hunter2");
    }

    @Test
    void aBadPropertyOfANodeIsNamedToo() throws IOException {
        try (var database = TestPostgres.schema();
                var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var node = runner.withPropertyValues(
                    "troupe.cluster.enabled=true",
                    "troupe.cluster.address=127.0.0.1",
                    "troupe.store.type=postgres",
                    "troupe.store.url=" + database.url());
            for (String bad : List.of(
                    "troupe.cluster.port=" + taken.getLocalPort(),
                    "troupe.cluster.port=-1",
                    "troupe.cluster.advertised-port=70000",
                    "troupe.cluster.handoff-timeout=2h",
                    "troupe.store.lease=200ms")) {
                assertThat(failureOf(node.withPropertyValues(bad)))
                        .containsPattern("Bad property .*" + bad.replaceFirst("=.*", ":"));
            }
        }
    }

    @Test
    void anEntityTypeWithNoStoreFailsTheStart() {
        assertThat(failureOf(runner.withUserConfiguration(Types.class))).contains("troupe.store.type");
    }

    @Test
    void anActorsMissingDependencyFailsTheStart() {
        assertThat(failureOf(onSqlite().withUserConfiguration(Types.class)))
                .contains(Listener.class.getName(), Heard.class.getName());
    }

    @Test
    void anActorWhoseDestroyMethodWouldNeverRunIsRefused() {
        class Leaky {
            @PreDestroy
            void release() {}
        }
        runner.run(context -> assertThatThrownBy(
                        () -> context.getBean(SpringActors.class).factory(Leaky.class))
                .hasMessageContainingAll("Leaky", "Actor.stopped"));
    }

    /** D3 */
    @Test
    void mailThatIsToldDuringTheStartWaitsUntilAllBeansExist() {
        onSqlite().withUserConfiguration(Types.class, EarlySender.class).run(context -> {
            assertThat(context.getBean(Heard.class).words().take()).isEqualTo("early");
            assertThat(context.getBean(ActorSystem.class).stats().failed()).isZero();
            assertThat(context).hasBean("cartsEntities");
        });
    }

    @Test
    void theApplicationsOwnBeansTakeThePlaceOfTheStartersOwn() {
        runner.withBean(ActorSystem.class, () -> ActorSystem.create("own"))
                .withBean(Store.class, () -> Store.sqlite(directory.resolve("own.db")))
                .run(context -> {
                    assertThat(context.getBean(ActorSystem.class).name()).isEqualTo("own");
                    assertThat(context.getBean(Durable.class).isReady()).isTrue();
                    assertThat(directory.resolve("own.db")).exists();
                });
    }

    @Test
    void aPausedTestContextKeepsItsSystemAndAStoppedOneSaysThatItCannotStart() {
        runner.run(context -> {
            var source = context.getSourceApplicationContext();
            source.pause();
            source.restart();
            assertThat(context.getBean(ActorSystem.class).isClosed()).isFalse();

            source.stop();
            assertThatThrownBy(source::start).rootCause().hasMessageContaining("cannot start again");
        });
    }

    @Test
    void everyPropertyHasMetadataWithADescription() throws IOException {
        var properties = new ArrayList<JsonNode>();
        for (var file : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            new JsonMapper()
                    .readTree(file.getContentAsByteArray())
                    .path("properties")
                    .forEach(properties::add);
        }
        assertThat(properties)
                .filteredOn(property -> property.path("name").asString().startsWith("troupe."))
                .allMatch(property -> property.has("description"))
                .extracting(property -> property.path("name").asString())
                .contains("troupe.ask-timeout", "troupe.store.type", "troupe.cluster.port", "troupe.inspector.token");
    }

    /** Runs in a class loader of its own, and says how the start went. */
    public static final class Bare implements Function<String[], String> {
        @Override
        public String apply(String[] properties) {
            var outcome = new StringBuilder();
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(TroupeAutoConfiguration.class))
                    .withPropertyValues(properties)
                    .run(context -> outcome.append(
                            context.getStartupFailure() == null
                                    ? context.getBean(ActorSystem.class)
                                    : NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure())));
            return outcome.toString();
        }
    }

    @Test
    @SuppressWarnings("unchecked") // Bare is such a function
    void itStartsWithNoOptionalLibraryAndNamesTheOneThatAPropertyNeeds() throws Exception {
        var urls = new ArrayList<URL>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(troupe-(durable|cluster|inspector)|micrometer-core|opentelemetry-|boot-health).*")) {
                urls.add(Path.of(entry).toUri().toURL());
            }
        }
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            var bare = (Function<String[], String>)
                    loader.loadClass(Bare.class.getName()).getConstructor().newInstance();

            assertThat(bare.apply(new String[0])).isEqualTo("ActorSystem[application]");
            assertThat(bare.apply(new String[] {"troupe.store.type=sqlite"}))
                    .contains("troupe.store.type", "troupe-durable");
            assertThat(bare.apply(new String[] {"troupe.cluster.enabled=true"}))
                    .contains("troupe.cluster.enabled", "troupe-cluster");
            assertThat(bare.apply(new String[] {"troupe.inspector.enabled=true"}))
                    .contains("troupe.inspector.enabled", "troupe-inspector");
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
