package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** The application as a node. It comes before {@link DurableConfiguration}, whose {@code Durable} it replaces. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Cluster.class)
final class ClusterConfiguration {
    private static final Property PORT = new Property("troupe.cluster.port");

    @Bean
    @ConditionalOnMissingBean
    @Conditional(PropertyCondition.ClusterEnabled.class)
    Cluster cluster(ActorSystem system, TroupeProperties properties, BeanFactory beans) {
        if (properties.store().type() == TroupeProperties.StoreType.SQLITE) {
            throw new Property("troupe.store.type").invalid("a cluster needs postgres, not sqlite");
        }
        return StoreResolver.open(properties.store(), beans, store -> join(system, store, properties));
    }

    private static Cluster join(ActorSystem system, Store store, TroupeProperties properties) {
        TroupeProperties.Clustering node = properties.cluster();
        InetSocketAddress listen = PORT.use(() -> new InetSocketAddress(node.address(), node.port()));
        Cluster.Builder builder = Cluster.builder(system, store, listen);
        if (node.advertisedAddress() != null || node.advertisedPort() != null) {
            InetAddress host = Objects.requireNonNullElse(node.advertisedAddress(), listen.getAddress());
            new Property("troupe.cluster.advertised-port")
                    .apply(
                            Objects.requireNonNullElse(node.advertisedPort(), 0),
                            port -> builder.advertise(new InetSocketAddress(host, port)));
        }
        new Property("troupe.store.lease").apply(properties.store().lease(), builder::lease);
        new Property("troupe.cluster.handoff-timeout").apply(node.handoffTimeout(), builder::handoffTimeout);
        try {
            return builder.join();
        } catch (UncheckedIOException cannotListen) {
            throw new Property("troupe.cluster.address or troupe.cluster.port").invalid(cannotListen);
        }
    }

    /** The context closes the cluster after the web server. A shutdown hook of the cluster's own would race with both. */
    @Bean
    static BeanPostProcessor troupeClusterClosesWithContext() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof Cluster cluster) {
                    cluster.closeOnExit(false);
                }
                return bean;
            }
        };
    }

    @Bean(destroyMethod = "")
    @ConditionalOnBean(Cluster.class)
    @ConditionalOnMissingBean
    Durable clusterDurable(Cluster cluster) {
        return cluster.durable();
    }

    @Bean
    @ConditionalOnBean(Cluster.class)
    HealthPart troupeClusterHealth(Cluster cluster) {
        return details -> {
            var nodes = cluster.nodes();
            details.accept("node", cluster.nodeId());
            details.accept("nodes", nodes.size());
            details.accept(
                    "unreachableNodes",
                    nodes.stream().filter(node -> !node.reachable()).count());
            return cluster.isReady();
        };
    }
}
