package dev.troupe.inspector;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A system, its inspector and a browser tab. Every test also proves that the page is sound and asks nobody else. */
@ExtendWith(Chromium.class)
abstract class WithPage {
    static final String MARKUP = "<img src=x onerror=alert(1)>\"'&amp;</pre><script>alert(2)</script>";

    static final String ACTION_TOKEN = "the-token-for-actions";

    final ActorSystem system = ActorSystem.create("shop");
    final CountDownLatch testOver = new CountDownLatch(1);
    final List<String> faults = new ArrayList<>();
    Inspector inspector = Inspector.start(system, 0);
    Page page;
    String proxied; // where the page is reached, if not at the inspector's own address

    /** A message that says what its actor does. */
    interface Job {
        void run(Context<Job> ctx) throws Exception;
    }

    record Note(String secret) implements Job {
        @Override
        public void run(Context<Job> ctx) {}
    }

    record Hold(CountDownLatch until) implements Job {
        @Override
        public void run(Context<Job> ctx) throws InterruptedException {
            until.await();
        }
    }

    record Fail(RuntimeException crash) implements Job {
        @Override
        public void run(Context<Job> ctx) {
            throw crash;
        }
    }

    static final class Clerk implements Actor<Job> {
        @Override
        public void receive(Context<Job> ctx, Job job) throws Exception {
            job.run(ctx);
        }
    }

    @BeforeEach
    void openTab(Browser browser) {
        PlaywrightAssertions.setDefaultAssertionTimeout(30_000);
        page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1440, 900));
        page.onPageError(faults::add);
        page.onDialog(dialog -> {
            faults.add("a dialog: " + dialog.message());
            dialog.dismiss();
        });
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().matches(".*(40[019]|503|net::ERR_).*")) {
                faults.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url()
                            .startsWith(
                                    proxied != null ? proxied : inspector.uri().toString())
                    || !request.method().equals(request.url().contains("/api/actions/") ? "POST" : "GET")) {
                faults.add(request.method() + " " + request.url());
            }
        });
    }

    @AfterEach
    void closeAll() {
        try (system) {
            testOver.countDown();
            assertThat(page.locator("main img, main script").count()).isZero();
            page.close();
        }
        assertThat(faults).isEmpty();
    }

    /** Opens a view, and waits for its first answer. */
    void open(String view) {
        page.navigate(inspector.uri() + "#" + view);
        PlaywrightAssertions.assertThat(page.locator("#live")).hasText("Live");
    }

    Inspector.Builder another() {
        return Inspector.builder(system).address(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** Leaves the page, and has the next one come from an inspector that shows contents. */
    void showContents() {
        page.navigate("about:blank");
        inspector = another().showContents(true).start();
    }

    void go(String view) {
        page.locator("nav").getByText(view).click();
    }

    void search(String text) {
        page.getByRole(AriaRole.SEARCHBOX).fill(text);
    }

    Locator card(String title) {
        return page.locator("section[aria-label='" + title + "']");
    }

    Locator tile(String label) {
        return page.locator(".tile[aria-label='" + label + "'] b");
    }

    static Locator button(Locator within, String name) {
        return within.getByRole(
                AriaRole.BUTTON, new Locator.GetByRoleOptions().setName(name).setExact(true));
    }

    void submitDialog() {
        if (page.getByLabel("Action token").isVisible()) {
            page.getByLabel("Action token").fill(ACTION_TOKEN);
        }
        page.locator("dialog .primary").click();
    }

    /** Clicks a button, confirms it, and checks the result. */
    void act(Locator within, String name, int changed) {
        button(within, name).first().click();
        if (name.endsWith(" all")) {
            if (page.getByLabel("Action token").isVisible()) {
                submitDialog();
            }
            PlaywrightAssertions.assertThat(page.locator("dialog .primary")).hasText(name + " (" + changed + ")");
        }
        submitDialog();
        PlaywrightAssertions.assertThat(page.locator("dialog [role=status]")).hasText(changed + " changed.");
        button(page.locator("dialog"), "Close").click();
    }

    /** Keeps pictures at three widths, if {@code -Dscreenshots=DIR} is set. */
    void screenshots(String name) {
        String directory = System.getProperty("screenshots");
        for (int width : directory == null ? new int[0] : new int[] {390, 1100, 1440}) {
            page.setViewportSize(width, 900);
            page.screenshot(new Page.ScreenshotOptions().setPath(Path.of(directory, name + "-" + width + ".png")));
        }
    }
}
