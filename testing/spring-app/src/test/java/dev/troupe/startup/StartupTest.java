package dev.troupe.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.Workflows;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** When stored work starts in an application that is started again. */
@Timeout(120)
class StartupTest {
    private static final Duration NAP = Duration.ofMillis(700);

    @AutoClose
    private final TestPostgres database = TestPostgres.schema();

    static class StartersDurable {}

    /** Registers its type before the starter has seen the bean. */
    static class OwnDurable {
        @Bean
        Durable own(ActorSystem system, Store store, EntityType<?> type) {
            Durable durable = Durable.open(system, store);
            durable.entities(type);
            return durable;
        }
    }

    static class OwnCluster {
        @Bean
        Cluster own(ActorSystem system, Store store, EntityType<?> type) {
            var cluster = Cluster.join(system, store, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            cluster.durable().entities(type);
            return cluster;
        }
    }

    /** A bean that takes long to make, as an ORM does. */
    static class SlowBean {
        Set<String> ranMeanwhile = Set.of();

        @Bean
        String slow(Reminders.Seen seen, Reminders.Service service, List<Workflows<?, ?>> runs, Projection projection)
                throws InterruptedException {
            Thread.sleep(NAP.multipliedBy(2));
            ranMeanwhile = Set.copyOf(seen.work());
            return "warm";
        }
    }

    private ConfigurableApplicationContext start(boolean lazily, Class<?>... more) {
        return new SpringApplicationBuilder(Stream.concat(Stream.of(Reminders.class), Stream.of(more))
                        .toArray(Class<?>[]::new))
                .lazyInitialization(lazily)
                .initializers(
                        context -> context.getBeanFactory().registerSingleton("store", Store.postgres(database.url())))
                .properties("spring.config.name=reminders")
                .run();
    }

    /** The timers are made due in the store, so that none can fire before the application has closed. */
    @SuppressWarnings("unchecked") // the bean's own type
    private void leaveWorkBehind() {
        EntityType<Reminders.Command> type;
        try (var first = start(false)) {
            type = first.getBean(EntityType.class);
            var desk = first.getBean(Reminders.Desk.class);
            desk.notebooks().get("n").<Boolean>ask(set -> new Reminders.Remind(NAP, set));
            desk.annotatedRuns().start("r", NAP);
            first.getBean(Reminders.Service.class).runs.start("r", NAP);
            first.getBean("registered", Workflows.class).start("r", NAP);
        }
        try (var system = ActorSystem.create("sender")) {
            Durable.open(system, Store.postgres(database.url()))
                    .client(type)
                    .get("n")
                    .tell(new Reminders.Note("mail"));
        }
    }

    private static void assertAllWorkRuns(ConfigurableApplicationContext context) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(
                                context.getBean(Reminders.Seen.class).work())
                        .containsExactlyInAnyOrder(
                                "mail", "timer", "annotated run", "service's run", "registered run", "projection"));
    }

    /** W1, D3 */
    @ParameterizedTest
    @ValueSource(classes = {StartersDurable.class, OwnDurable.class, OwnCluster.class})
    void noStoredWorkStartsBeforeAllBeansExist(Class<?> store) {
        leaveWorkBehind();
        try (var context = start(false, store, SlowBean.class)) {
            assertThat(context.getBean(SlowBean.class).ranMeanwhile).isEmpty();
            assertAllWorkRuns(context);
        }
    }

    /** W1, D3 */
    @Test
    void underLazyInitializationAllStoredWorkStartsThoughNothingAsksForABean() {
        leaveWorkBehind();
        try (var context = start(true, SlowBean.class)) {
            assertAllWorkRuns(context);
            assertThat(context.getBeanFactory().containsSingleton("slow")).isFalse();
        }
    }
}
