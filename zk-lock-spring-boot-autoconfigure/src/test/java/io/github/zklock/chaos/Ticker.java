package io.github.zklock.chaos;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkJob;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** A job with a tick each second, which prints the tick that it runs for. */
@EnableScheduling
public class Ticker {

    public static final String RAN = "@tick ";

    private static final Pattern CLAIM = Pattern.compile("at\\.cron=(\\d+)");

    private final CuratorFramework client;

    Ticker(CuratorFramework client) {
        this.client = client;
    }

    /** It lasts a while, so that a fault finds it at work. */
    @Scheduled(cron = "* * * * * *")
    @ZkJob("ticker")
    public void tick() throws Exception {
        String record = new String(client.getData().forPath("/jobs/ticker"), StandardCharsets.UTF_8);
        // After a loss the record may show somebody else's claim.
        if (HeldLock.current().isHeld()) {
            System.out.println(RAN
                    + CLAIM.matcher(record).results().findAny().orElseThrow().group(1));
        }
        Sleep.forAtLeast(Duration.ofMillis(150));
    }
}
