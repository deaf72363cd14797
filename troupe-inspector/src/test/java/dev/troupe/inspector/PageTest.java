package dev.troupe.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Pool;
import dev.troupe.Props;
import dev.troupe.Reply;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class PageTest extends WithPage {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String TOKEN = "correct+horse&battery%";

    record Ping(Reply<Void> reply) implements Job {
        @Override
        public void run(Context<Job> ctx) {
            reply.send(null);
        }
    }

    record Forward(Pid<Job> to, Job job) implements Job {
        @Override
        public void run(Context<Job> ctx) {
            to.tell(job);
        }
    }

    private Pid<Job> clerk(String name) {
        return system.spawn(name, Clerk::new);
    }

    @Test
    void theOverviewShowsTheBusiestActorTheFullestMailboxAndTheCharts() {
        system.pool("spares", Pool.roundRobin(2, Props.of(Clerk::new)));
        Pid<Job> busy = clerk("busy");
        busy.tell(ctx -> ctx.every("tick", Duration.ofMillis(2), new Note("")));
        Pid<Job> stuck = system.spawn("stuck", Props.of(Clerk::new).mailbox(50));
        stuck.tell(new Hold(testOver));
        IntStream.range(0, 42).forEach(_ -> stuck.tell(new Note("")));

        open("overview");

        assertThat(page).hasTitle("shop · Troupe");
        assertThat(tile("Actors")).hasText("5");
        assertThat(card("Busiest actors").locator("tbody tr").first()).containsText("/user/busy");
        assertThat(card("Fullest mailboxes").locator("tbody tr").first())
                .containsText(Pattern.compile("/user/stuck.*42 / 50"));
        assertThat(card("Actor types").locator("td .type")).hasText(new String[] {"WithPage.Clerk", "pool"});
        assertThat(card("Throughput").locator(".legend b")).hasText(Pattern.compile("^[1-9]"));
        assertThat(card("Time in mailbox").locator(".legend b").last()).hasText(Pattern.compile("\\d [nµm]?s$"));
        assertThat(card("Time in turn").locator("path")).hasCount(2);

        card("Busiest actors").getByText("time").click();
        assertThat(card("Busiest actors").locator("tbody tr").first()).containsText("/user/stuck");
    }

    @Test
    void theTreeOpensDownToAnActorAndShowsWhereItsTurnIs() {
        clerk("orders")
                .tell(ctx -> ctx.spawn("o-17", Clerk::new)
                        .tell(child -> child.spawn(Clerk::new).tell(new Hold(testOver))));

        open("actors");
        page.getByLabel("Children of orders").click();
        page.getByLabel("Children of o-17").click();
        page.locator(".tree").getByText("$1").click();

        assertThat(page.locator(".tree .name")).hasText(new String[] {"orders", "o-17", "$1"});
        assertThat(card("Actor").locator("h3")).hasText("/user/orders/o-17/$1");
        assertThat(card("Actor").locator("dl")).containsText("WithPage.Hold");
        assertThat(card("Actor").locator(".stack")).containsText("WithPage$Hold.run");

        screenshots("actors");

        testOver.countDown();
        assertThat(card("Actor").locator(".badge")).hasText("idle");
        page.getByLabel("Children of orders").click();
        assertThat(page.locator(".tree .name")).hasText(new String[] {"orders"});
    }

    @Test
    void waitsLeadToTheActorThatHoldsTheOthersUp() { // G5, G6
        Pid<Job> database = system.spawn("database", Props.of(Clerk::new).mailbox(1));
        Pid<Job> stock = clerk("stock");
        database.tell(new Hold(testOver));
        database.tell(new Note(""));
        stock.tell(new Forward(database, new Note("")));
        IntStream.range(0, 8).forEach(n -> clerk("cart-" + n).tell(_ -> stock.call(Ping::new)));

        open("waits");

        Locator root = page.locator(".graph > .branch");
        assertThat(root.locator("> .wait-node")).containsText("/user/database");
        Locator sender = root.locator("> .waiters > .branch");
        assertThat(sender.locator("> .wait-node")).hasText("/user/stock" + "waits for room in the mailbox");
        assertThat(sender.locator(".waiters .wait-node").first()).hasText("/user/cart-0" + "waits for an answer");
        assertThat(sender.locator(".waiters .wait-node").last()).hasText("and 2 more");
        assertThat(card("Long turns").locator("tbody tr").first())
                .containsText(Pattern.compile("/user/database.*run\\(WithPage.java"));

        screenshots("waits");

        testOver.countDown();
        assertThat(card("Who waits for whom")).containsText("No actor is waiting");
    }

    @Test
    void crashesFromBeforeThePageWasOpenedShowAsTextAndAStormHidesNoOtherKind() { // G8
        showContents();
        Pid<Job> order = system.entities("orders", _ -> Props.of(Clerk::new)).get(MARKUP);
        order.tell(new Fail(new IllegalStateException(MARKUP, new ArithmeticException("the root \ud800 cause"))));
        Pid<Job> noisy = clerk("noisy");
        for (int i = 0; i < 1200; i++) {
            noisy.tell(new Fail(new Unprintable()));
            noisy.call(Ping::new);
        }
        order.call(Ping::new);

        open("crashes");
        assertThat(page.locator(".picks a")).hasCount(2);
        page.locator(".picks a", has("Unprintable")).click();
        assertThat(page.locator(".picks [aria-current] .pill")).hasText("1,200");
        assertThat(page.locator(".stack")).containsText("cannot be printed");

        card("Latest of this kind").locator("a.error").last().click();
        noisy.tell(new Fail(new Unprintable())); // pushes out the chosen crash
        assertThat(page.locator(".picks [aria-current] .pill")).hasText("1,201");
        assertThat(card("Stack trace")).containsText("no longer kept");

        page.locator(".picks a", has("IllegalStateException")).click();
        assertThat(page.locator(".stack")).containsText("java.lang.IllegalStateException: " + MARKUP);
        assertThat(page.locator(".stack")).containsText("at dev.troupe.inspector.PageTest.crashesFrom");
        assertThat(page.locator(".stack")).containsText("Caused by: java.lang.ArithmeticException: the root");

        card("Stack trace").locator("a.path").click();
        assertThat(card("Actor").locator("h3")).hasText(order.path());
        assertThat(card("Actor").locator(".badge")).hasText("idle");
        assertThat(page.locator(".tree [aria-current] .name")).hasText(MARKUP.replace("/", "%2F"));
    }

    private static final class Unprintable extends RuntimeException {
        @Override
        public String getMessage() {
            throw new UnsupportedOperationException();
        }
    }

    private static Page.LocatorOptions has(String text) {
        return new Page.LocatorOptions().setHasText(text);
    }

    @Test
    void deadLettersShowContentsOnlyIfAskedAndThenAsText() { // G3
        Pid<Job> gone = clerk("gone");
        system.stop(gone).join();
        gone.tell(new Note(MARKUP));
        clerk("frail").tell(new Fail(new IllegalStateException()));

        open("dead-letters");
        assertThat(page.locator("tbody tr")).hasCount(2);
        page.locator(".chip", has("stopped")).click();
        assertThat(page.locator("tbody tr")).hasCount(1);
        assertThat(page.locator("tbody tr")).containsText("/user/gone" + "WithPage.Note");
        assertThat(page.locator("main")).not().containsText("onerror");

        showContents();
        open("dead-letters");
        assertThat(page.locator("tbody")).containsText("Note[secret=" + MARKUP + "]");
    }

    @Test
    void aTraceIdFindsItsTurnsItsCrashAndItsDeadLetter() { // G9
        Entities<Job> payments = system.entities("payments", _ -> Props.of(Clerk::new));
        Pid<Job> cart = system.entities("carts", _ -> Props.of(Clerk::new)).get("c-1");
        open("overview");

        system.traced(
                TRACE,
                () -> cart.tell(new Forward(payments.get("p-1"), new Fail(new IllegalStateException("declined")))));
        clerk("bystander").tell(new Fail(new IllegalStateException("unrelated")));
        search("00-" + TRACE + "-00f067aa0ba902b7-01");

        assertThat(card("Trace").locator(".label"))
                .hasText(new String[] {"/user/carts/c-1 PageTest.Forward", "/user/payments/p-1 WithPage.Fail"});
        assertThat(card("Crashes").locator("a.error")).hasText("IllegalStateException");
        assertThat(card("Dead letters").locator("a.path")).hasText("/user/payments/p-1");
        screenshots("search");
    }

    @Test
    void aCrashKeepsTheTurnsThatWaitedForItThoughNoPageWasOpen() {
        Pid<Job> stock = clerk("stock");
        Pid<Job> cart = clerk("cart");
        system.traced(
                TRACE, () -> cart.tell(_ -> stock.call(_ -> new Fail(new IllegalStateException(MARKUP.repeat(9))))));
        cart.call(Ping::new);

        open("search?q=" + TRACE.substring(0, 8));

        assertThat(card("Trace").locator("a.path")).containsText(new String[] {"/user/cart", "/user/stock"});
        assertThat(card("Trace")).containsText("may be partial");
    }

    @Test
    void anActorWithShortSlowTurnsShowsItsOwnLineAndNotTheLibrarys() {
        Pid<Job> slow = clerk("slow");
        IntStream.range(0, 1000)
                .forEach(_ -> slow.tell(_ -> Awaitility.await()
                        .pollInSameThread()
                        .pollDelay(Duration.ofMillis(testOver.getCount() * 50))
                        .until(() -> true)));

        open("actors?actor=/user/slow");

        assertThat(card("Actor").locator(".stack")).containsText("org.awaitility");
        assertThat(card("Actor").locator("dl")).containsText(Pattern.compile("Mostly at.*PageTest.java"));
    }

    @Test
    void recentDeadLettersPageAndGiveTheirTotal() {
        Pid<Job> gone = clerk("gone");
        system.stop(gone).join();
        IntStream.range(0, 185).forEach(_ -> gone.tell(new Note("")));

        open("dead-letters");
        for (int pages = 0; pages < 3; pages++) {
            assertThat(page.locator(".pager")).containsText("50 of 185");
            String next = page.getByText("Next page").getAttribute("href");
            page.getByText("Next page").click();
            assertThat(page.locator(".pager a[href='" + next + "']")).hasCount(0);
        }
        assertThat(page.locator(".pager")).containsText("35 of 185");
    }

    @Test
    void underAnEvenLoadNoActorIsCalledFarBusierThanItIs() {
        Entities<Job> users = system.entities("users", _ -> Props.of(Clerk::new));
        IntStream.range(0, 2000)
                .forEach(n -> users.get("u" + n).tell(ctx -> ctx.every("tick", Duration.ofMillis(100), new Note(""))));

        open("overview");
        assertThat(card("Throughput").locator(".legend b")).hasText(Pattern.compile("^[1-9]"));

        Assertions.assertThat(card("Busiest actors").locator("td:nth-child(3)").allInnerTexts())
                .allSatisfy(rate ->
                        Assertions.assertThat(Double.parseDouble(rate.strip())).isLessThan(50));
    }

    @Test
    void aLongExceptionDoesNotCoverItsTraceLink() {
        showContents();
        page.setViewportSize(1280, 900);
        clerk("frail").tell(new Fail(new IllegalStateException("declined ".repeat(60))));

        open("crashes");
        screenshots("crashes");
        card("Latest of this kind").locator("a.trace").click(); // which fails while anything lies over it

        assertThat(card("Trace")).isVisible();
    }

    @Test
    void aMillionActorsAreCountedBrowsedAndSearched() {
        Entities<Job> users = system.entities("users", _ -> Props.of(Clerk::new));
        IntStream.range(0, 1_000_000).forEach(n -> users.get("u" + n).tell(new Note("")));

        open("overview");
        assertThat(tile("Actors")).hasText("1,000,000");
        go("Actors");
        page.getByLabel("Children of users").click();
        assertThat(page.locator(".tree .more")).containsText("999,900 more");
        assertThat(page.locator(".tree li")).hasCount(102);

        search("U12345");
        assertThat(card("Actors").locator("tbody tr")).hasCount(11);
        search("/user/users/u7");
        assertThat(card("Actors")).containsText("50 of at least 10,000");
        card("Actors").locator("a.path").first().click();
        assertThat(page.locator(".tree [aria-current] .name")).hasText("u7");
    }

    @Test
    void aTokenIsAskedForOrTakenFromTheAddress() {
        inspector = another().token(TOKEN).start();

        page.navigate(inspector.uri().toString());
        page.getByLabel("Token").fill("not-the-right-token");
        page.keyboard().press("Enter");
        assertThat(page.locator("main")).containsText("That token is wrong");
        assertThat(page.getByLabel("Token")).isFocused();
        page.keyboard().insertText("correct+horse…");
        page.keyboard().press("Enter");
        assertThat(page.locator("main")).containsText("cut short");
        page.getByLabel("Token").fill(TOKEN + " ");
        page.keyboard().press("Enter");
        assertThat(page.locator("h1")).hasText("shop");

        page.evaluate("sessionStorage.clear()");
        page.navigate("about:blank");
        open("token=" + URLEncoder.encode(TOKEN, UTF_8));
        assertThat(page).hasURL(inspector.uri() + "#overview");
    }

    @Test
    void thePageSaysWhenTheApplicationIsGoneAndComesBackWithIt() {
        open("overview");
        page.locator("#live").click();
        assertThat(page.locator("#live")).hasText("Paused");

        system.close();
        page.locator("#live").click();
        assertThat(page.locator("#trouble")).containsText("does not answer");
        page.locator("#live").click();
        assertThat(page.locator("#live")).hasText("Offline");

        try (var next = ActorSystem.create("next")) {
            Inspector.start(next, inspector.uri().getPort());
            assertThat(page.locator("h1")).hasText("next");
            assertThat(page.locator("#trouble")).isEmpty();
        }
    }
}
