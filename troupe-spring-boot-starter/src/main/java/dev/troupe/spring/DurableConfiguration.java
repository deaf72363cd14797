package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;

/** The store of a single process, and the application's entity types, with or without a cluster. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Durable.class)
final class DurableConfiguration {
    static final class StoreIsWanted extends AnyNestedCondition {
        @ConditionalOnProperty("troupe.store.type")
        static final class ByProperty {}

        @ConditionalOnBean(Store.class)
        static final class ByStore {}

        @ConditionalOnBean(EntityType.class)
        static final class ByEntityType {}

        @ConditionalOnBean(annotation = WorkflowBean.class)
        static final class ByWorkflow {}

        StoreIsWanted() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }
    }

    @Bean
    @ConditionalOnMissingBean
    @Conditional(StoreIsWanted.class)
    Durable durable(ActorSystem system, TroupeProperties properties, BeanFactory beans) {
        Duration lease = properties.store().lease();
        return StoreResolver.open(
                properties.store(),
                beans,
                store -> lease == null
                        ? Durable.open(system, store)
                        : new Property("troupe.store.lease").use(() -> Durable.open(system, store, lease)));
    }

    @Bean
    static BeanFactoryPostProcessor troupeDerivedBeans() {
        return DerivedBeans::defineIn;
    }

    @Bean
    VerifyCommand troupeVerify(TroupeProperties properties) {
        return new VerifyCommand(properties.verify());
    }

    /** Registers what no bean has registered yet. Stored work starts after this step: see {@link DeferredRecovery}. */
    @Bean
    @Order(0)
    @ConditionalOnBean(Durable.class)
    SystemLifecycle.Step troupeRegistration(
            ObjectProvider<Durable> durable,
            ObjectProvider<EntityType<?>> types,
            ConfigurableListableBeanFactory beans,
            TroupeProperties properties) {
        return () -> {
            new Property("troupe.store.memory-budget")
                    .apply(
                            properties.store().memoryBudget(),
                            size -> durable.getObject().memoryBudget(size.toBytes()));
            RegisteringBeans.instantiate(beans);
            types.orderedStream().forEach(type -> durable.getObject().entities(type));
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"dev.troupe.durable.Durable", "org.springframework.jdbc.datasource.ConnectionHolder"})
    static final class Transactions {
        @Bean
        static SpringTransactions troupeTransactions() {
            return new SpringTransactions();
        }
    }

    @Bean
    @Order(1)
    static DeferredRecovery troupeDeferredRecovery() {
        return new DeferredRecovery();
    }

    @Bean
    @ConditionalOnBean(Durable.class)
    HealthPart troupeStoreHealth(Durable durable, ActorSystem system) {
        StoreGauges gauges = StoreGauges.of(SystemRuntime.of(system));
        return details -> {
            boolean ready = durable.isReady();
            details.accept("store", ready ? "ready" : "unavailable");
            details.accept("stuckRuns", aboveZero(gauges, id -> id.state().equals("stuck")));
            details.accept(
                    "stalledProjections", aboveZero(gauges, id -> id.kind() == StoreGauge.Kind.PROJECTION_STALLED));
            return ready;
        };
    }

    /** Returns the last readings by name, and has new ones taken in the background. */
    private static Map<String, Object> aboveZero(StoreGauges gauges, Predicate<StoreGauge.Id> wanted) {
        var found = new TreeMap<String, Object>();
        for (StoreGauge gauge : gauges.all()) {
            if (wanted.test(gauge.id())) {
                StoreGauge.Reading reading = gauge.read();
                if (reading.age() == null || reading.failure() != null) {
                    found.put(gauge.id().name(), "unknown");
                } else if (reading.value() > 0) {
                    found.put(gauge.id().name(), (long) reading.value());
                }
            }
        }
        return found;
    }
}
