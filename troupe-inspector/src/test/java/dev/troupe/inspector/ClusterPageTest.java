package dev.troupe.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import dev.troupe.ActorSystem;
import dev.troupe.Props;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The page of one node of two. */
class ClusterPageTest extends WithPage {
    private final TestPostgres database = TestPostgres.schema();
    private final TcpProxy link = TcpProxy.to(database.url());
    private final ActorSystem other = ActorSystem.create("other");
    private final Cluster here = join(system, link.reroute(database.url()));
    private final Cluster there = join(other, database.url());
    private final Set<String> blocked = ConcurrentHashMap.newKeySet();

    record Item() {}

    final class Till implements StateActor<Item, Item> {
        @Override
        public Item initial() {
            return new Item();
        }

        @Override
        public void receive(StateContext<Item, Item> ctx, Item item) throws InterruptedException {
            blocked.add(ctx.id());
            testOver.await();
        }
    }

    private static Cluster join(ActorSystem system, String url) {
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Cluster cluster = Cluster.builder(system, Store.postgres(url), listen)
                .lease(Duration.ofMinutes(1))
                .join();
        cluster.entities("carts", Item.class, _ -> Props.of(() -> (_, _) -> {}));
        return cluster;
    }

    @AfterEach
    void leave() {
        try (database;
                link;
                system;
                other) {
            link.heal();
            testOver.countDown();
        }
    }

    @Test
    void shardsMoveALostTypeIsNamedAndNoNodeIsUpWithoutTheStore() { // C3
        there.entities("wishes", Item.class, _ -> Props.of(() -> (_, _) -> {}));

        open("cluster");
        Locator nodes = card("Nodes").locator("tbody tr");
        assertThat(nodes.locator(".badge")).hasText(new String[] {"up", "up"});
        assertThat(nodes.first()).containsText(here.nodeId() + "this node" + "shop");
        assertThat(card("carts").locator(".shards i")).hasCount(256);
        assertThat(card("carts").locator(".owners")).containsText("node " + there.nodeId());
        assertThat(card("wishes").locator(".owners")).containsText("node " + there.nodeId());

        there.close();
        assertThat(nodes).hasCount(1);
        assertThat(card("carts").locator(".owners")).hasText(Pattern.compile("^node " + here.nodeId() + "256$"));
        assertThat(card("wishes")).containsText("No node hosts this type");
        assertThat(page.locator("#warnings")).containsText("No node hosts wishes");

        link.refuse();
        link.cut();
        assertThat(nodes.locator(".badge")).hasText("unknown");
        assertThat(card("Nodes")).containsText("last read");
        screenshots("cluster");
    }

    @Test
    void mailIsDiscardedOnWhicheverNodeRunsItsEntity() {
        var type = EntityType.ofState("tills", Item.class, Item.class, Till::new);
        var tills = here.durable().entities(type);
        there.durable().entities(type);
        inspector = another().actionToken(ACTION_TOKEN).start();
        open("cluster");
        assertThat(card("tills").locator(".owners > span")).hasText(new Pattern[] {
            Pattern.compile("node " + here.nodeId()), Pattern.compile("node " + there.nodeId())
        });
        tills.tellAll(IntStream.range(0, 48)
                .mapToObj(n -> Map.entry("t-" + n % 16, new Item()))
                .toList());
        await().atMost(Duration.ofMinutes(1)).until(() -> blocked.size() == 16);

        go("Stored mail");
        button(card("Stored mail"), "Discard all").click();
        submitDialog();
        assertThat(page.locator("dialog .primary")).hasText("Discard all (48)");
        submitDialog();

        assertThat(page.locator("dialog [role=status]")).hasText("32 changed, 16 had nothing to change.");
    }
}
