package dev.troupe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Topics;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import org.junit.jupiter.api.Test;

/** A name that a cluster has is never a local topic or entity type as well, whichever came first. */
class ReservedNamesTest extends WithSystem {
    private final SystemRuntime runtime = SystemRuntime.of(system);

    @Test
    void aTopicBelongsToWhoeverMadeItFirst() {
        Topics shared = runtime.topics().reserve("Cluster.topic");
        shared.get("news", Step.class).subscribe(spawn("a"));
        system.topic("local", Step.class).subscribe(spawn("b"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> system.topic("news", Step.class))
                .withMessageContaining("made by Cluster.topic");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shared.get("local", Step.class))
                .withMessageContaining("made by ActorSystem.topic");
        shared.release();
        assertThat(system.topic("news", Step.class)).isNotSameAs(shared.find("news"));
    }

    @Test
    void anEntityTypeBelongsToWhoeverRegisteredItFirst() {
        runtime.reserveEntityType("cart", "the cluster");
        system.entities("local", _ -> Step.PROPS);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> system.entities("cart", _ -> Step.PROPS))
                .withMessageContaining("belongs to the cluster");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> runtime.reserveEntityType("local", "the cluster"))
                .withMessageContaining("ActorSystem.entities");
        runtime.releaseEntityTypes("the cluster");
        sync(system.entities("cart", _ -> Step.PROPS).get("1"));
    }
}
