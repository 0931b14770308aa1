package io.github.zklock.web;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.testbed.Loopback;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

@Tag("browser")
class DashboardTest {

    private static final Duration LONG = Duration.ofMinutes(5);

    private final int zooKeeperPort = Loopback.freePort();
    private ConfigurableApplicationContext shop;
    private ConfigurableApplicationContext billing;

    @BeforeEach
    void startTwoInstances() {
        shop = instance("shop").run("--zk.embedded.enabled=true", "--zk.embedded.port=" + zooKeeperPort);
        billing = instance("billing")
                .web(WebApplicationType.REACTIVE)
                .run(
                        "--zk.connect-string=" + Loopback.address(zooKeeperPort),
                        "--management.endpoints.web.base-path=/manage");
    }

    @AfterEach
    void stop() {
        billing.close();
        shop.close();
    }

    @Test
    void anOperatorFindsAHolderReadsItsNodeAndReleasesIt() throws IOException {
        HeldLock stuck = ask(billing, LockRequest.of("product-42")).join();
        CompletableFuture<HeldLock> waiter = ask(shop, LockRequest.of("product-42"));
        ask(billing, LockRequest.of("leader:invoicing")).join();
        for (ConfigurableApplicationContext instance : new ConfigurableApplicationContext[] {shop, billing}) {
            ask(instance, LockRequest.of("catalog").mode(LockMode.READ)).join();
            ask(instance, LockRequest.of("pdf-export").permits(3)).join();
        }

        try (HeldLock order = shop.getBean(DistributedLockTemplate.class).acquire("order-1007");
                Browser browser = new Browser(Http.of(shop).url("/actuator/zklocks/dashboard"))) {
            browser.awaitText("#keys", "product-42", "billing at", "waits", Long.toString(order.fencingToken()));
            browser.awaitText("#leaders", "leader:invoicing", "leads");
            browser.awaitText("#instances", "shop", "billing", "(this)");
            browser.awaitText("#local", "order-1007", Thread.currentThread().getName());
            browser.click("#keys button.text[title^='/locks/product-42/']");
            browser.awaitText("#znode", "billing", "ephemeralOwner");
            browser.screenshot("dashboard");

            browser.find("#prefix").sendKeys("prod");
            browser.eventually(() -> assertThat(browser.find("#keys").getText()).doesNotContain("catalog"));
            assertThat(browser.console()).isEmpty();
            browser.click("#keys button.bad");
            browser.confirm();

            browser.awaitText("#notices", "Deleted");
            eventually().until(() -> !stuck.isHeld() && waiter.isDone());
            assertThat(waiter.join().isHeld()).isTrue();
        }
    }

    @Test
    void keysAndNamesStayTextAndAnOutageIsShown() throws Exception {
        String key = "<script>alert(1)</script>\n<b>second line";
        String name = "<img src=x onerror=alert(1)>";

        try (Browser browser = new Browser(Http.of(billing).url("/manage/zklocks/dashboard"))) {
            browser.awaitText("#keys", "No held key");
            ask(billing, LockRequest.of(key)).join();
            shop.getBean(CuratorFramework.class)
                    .create()
                    .withMode(CreateMode.EPHEMERAL)
                    .forPath("/monitor/" + name, new byte[] {'<', 'b', '>'});

            browser.awaitText("#keys", key);
            browser.awaitText("#instances", name);
            browser.click("#instances button[title*='img']");
            browser.awaitText("#znode", name, "<b>");
            assertThat(browser.count("body script, body img, body b")).isZero();
            assertThat(browser.console()).isEmpty();

            billing.close();
            browser.awaitText("#notices", "may be out of date");
        }
    }

    private static CompletableFuture<HeldLock> ask(ConfigurableApplicationContext instance, LockRequest request) {
        return instance.getBean(DistributedLockTemplate.class).acquireAsync(request.waitFor(LONG));
    }

    private static SpringApplicationBuilder instance(String name) {
        return Applications.plain()
                .properties(
                        Applications.NO_LOGIN,
                        "spring.application.name=" + name,
                        "spring.lifecycle.timeout-per-shutdown-phase=100ms",
                        "zk.monitor.address=" + Loopback.HOST,
                        "management.endpoint.zklocks.access=unrestricted");
    }
}
