package io.github.zklock.shop;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.testbed.Relay;
import io.github.zklock.web.Applications;
import io.github.zklock.web.Browser;
import io.github.zklock.web.Http;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** The browser reaches the shop over a link that can fail, and buyers pass a door that can hold or fail them. */
@Tag("browser")
class ShopPageTest {

    private static ConfigurableApplicationContext application;
    private static Inventory inventory;
    private static Http http;
    private static Relay link;
    private static volatile Door door = new Door();

    @RegisterExtension
    final Browser browser = new Browser();

    @BeforeAll
    static void start() {
        Filter atTheDoor = (request, response, chain) -> {
            if (((HttpServletRequest) request).getMethod().equals("POST") && !door.admits()) {
                ((HttpServletResponse) response).sendError(500);
            } else {
                chain.doFilter(request, response);
            }
        };
        application = new SpringApplicationBuilder(ShopApplication.class)
                .initializers((GenericApplicationContext context) ->
                        context.registerBean("door", Filter.class, () -> atTheDoor))
                .run(
                        "--" + Applications.NO_LOGIN,
                        "--server.port=0",
                        "--zk.embedded.port=0",
                        "--spring.datasource.url=jdbc:h2:mem:page;MODE=MariaDB",
                        "--shop.payment-time=2ms",
                        "--shop.share-database=false");
        inventory = application.getBean(Inventory.class);
        http = Http.of(application);
        link = Relay.to(http.port());
    }

    @AfterAll
    static void stop() {
        link.close();
        application.close();
    }

    @BeforeEach
    void restockAndOpenThePage() {
        door = new Door();
        inventory.all().forEach(product -> http.send("PUT", "/products/" + product.id() + "/stock"));
        browser.open(new Http(link.port()).url("/"));
        browser.awaitText("#instances", "port " + http.port());
    }

    @AfterEach
    void letEverybodyGo() {
        door.open();
        link.heal();
    }

    @Test
    void aNewcomerSeesTheOversellingAndTheCureWithALegendAndTheWayToASecondShop() throws IOException {
        browser.click("#unlocked .send");
        browser.awaitText("#unlocked .verdict", "Oversold by");
        browser.click("#locked .send");
        browser.awaitText("#locked .verdict", "None oversold: 100 buyers");

        assertThat(browser.count("#unlocked .crowd .oversold"))
                .isEqualTo(inventory.find(Shop.UNLOCKED_PRODUCT).sold() - 100);
        assertThat(browser.text("#locked .legend")).contains("got a ticket", "oversold", "sold out", "error");
        assertThat(browser.text("#second-shop")).contains("./mvnw", "profiles=second");
        browser.resize(1280, 960);
        browser.screenshot("shop");
        browser.resize(390, 800);
        assertThat(browser.scrollsSideways()).isFalse();
        browser.screenshot("shop-phone");
        browser.click("#dashboard");
        browser.awaitText("#hottest", "product-1");
    }

    @Test
    void twoTabsGiveOneVerdictOnBothCrowds() {
        String first = browser.tab();
        String second = browser.newTab();
        browser.open(http.url("/"));
        door.holdAfter(60);
        browser.click("#unlocked .send");
        eventually(() -> door.arrivals.get() == 65);
        door.holdNoMore();
        browser.switchTo(first);
        browser.click("#unlocked .send");
        eventually(() -> door.arrivals.get() > 70);
        door.open();

        for (String tab : List.of(first, second)) {
            browser.switchTo(tab);
            browser.awaitCount("button[aria-disabled]", 0);
        }
        int sold = inventory.find(Shop.UNLOCKED_PRODUCT).sold();
        for (String tab : List.of(first, second)) {
            browser.switchTo(tab);
            browser.awaitText(
                    "#unlocked .verdict", "Oversold by " + (sold - 100) + ": " + sold + " buyers paid for 100");
        }
    }

    @Test
    void theCountersMoveDuringACrowdAndARestockLeavesItWithoutAVerdict() {
        door.holdAfter(40);
        browser.click("#locked .send");

        browser.awaitText("#locked .sold", "40");
        assertThat(browser.text("#locked .stock")).isEqualTo("60");
        assertThat(browser.text("#locked .verdict")).isEqualTo("Buying…");
        http.send("PUT", "/products/1/stock");
        door.open();

        browser.awaitText("#locked .verdict", "No verdict", "restocked");
    }

    @Test
    void aCrowdThatFailsIsJudgedOnWhatWasSold() {
        door.failAfter(90);

        browser.click("#unlocked .send");

        browser.awaitText("#unlocked .verdict", "Not oversold yet", "90 buyers paid for 100", "210 got an error");
    }

    @Test
    void whileTheShopIsStoppedOrFrozenANoticeIsOnScreenAndThenClears() {
        browser.resize(390, 600);
        for (Runnable fault : List.<Runnable>of(link::cut, link::stall)) {
            fault.run();
            browser.click("#buy-cart");

            browser.awaitText("#problem", "did not answer", "out of date");
            assertThat(browser.isOnScreen("#problem")).isTrue();
            assertThat(browser.count("main.stale")).isOne();
            browser.awaitText("#cart-result", "did not answer");
            assertThat(browser.count("button[aria-disabled]")).isZero();

            link.heal();
            browser.eventually(() -> assertThat(browser.text("body")).doesNotContain("did not answer"));
            assertThat(browser.count("main.stale")).isZero();
        }
        eventually(() -> inventory.find(2).sold() == 1);
    }

    @Test
    void aCartWithASoldOutProductIsRefusedByName() {
        http.send("PUT", "/products/2/stock?items=0");

        browser.click("#buy-cart");

        browser.awaitText("#cart-result", "Tour poster is sold out");
    }

    @Test
    void aButtonPressedWithTheKeyboardKeepsTheFocus() {
        door.failAfter(0);
        for (String button : List.of("#locked .send", "#locked .restock", "#buy-cart", "#restock-cart")) {
            browser.focus(button);
            browser.press(Keys.ENTER);

            browser.awaitCount("button[aria-disabled]", 0);
            assertThat(browser.focused()).isEqualTo(browser.find(button));
        }
        assertThat(door.arrivals).hasValue(301);
    }

    private static final class Door {

        final AtomicInteger arrivals = new AtomicInteger();
        private final CompletableFuture<Void> opened = new CompletableFuture<>();
        private volatile int firstHeld = Integer.MAX_VALUE;
        private volatile int lastHeld = Integer.MAX_VALUE;
        private volatile int firstFailed = Integer.MAX_VALUE;

        void holdAfter(int buyers) {
            firstHeld = buyers;
        }

        /** Those who are held stay so, and later ones pass. */
        void holdNoMore() {
            lastHeld = arrivals.get() - 1;
        }

        void failAfter(int buyers) {
            firstFailed = buyers;
        }

        void open() {
            opened.complete(null);
        }

        boolean admits() {
            int number = arrivals.getAndIncrement();
            if (number >= firstHeld && number <= lastHeld) {
                opened.join();
            }
            return number < firstFailed;
        }
    }
}
