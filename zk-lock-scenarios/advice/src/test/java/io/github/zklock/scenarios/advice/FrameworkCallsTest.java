package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.verify;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkLock;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.quartz.QuartzJobBean;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;
import org.springframework.scheduling.quartz.SpringBeanJobFactory;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

/** Calls that a framework makes on the bare bean. */
@SmallApplication
@Timeout(60)
class FrameworkCallsTest {

    @Autowired
    ApplicationContext context;

    @MockitoSpyBean
    Shop shop;

    @Test
    void aQuartzJobRunsUnderItsLock() throws Exception {
        Scheduler quartz = context.getBean(Scheduler.class);

        quartz.scheduleJob(
                JobBuilder.newJob(Report.class).build(),
                TriggerBuilder.newTrigger().startNow().build());

        assertThat(context.getBean(Seen.class).byJob().get()).isEqualTo("report");
    }

    @Test
    void aBeanThatHandsItselfToAThreadRunsUnderItsLock() throws Exception {
        context.getBean(Poller.class).start();

        assertThat(context.getBean(Seen.class).byThread().get()).isEqualTo("poll");
    }

    @Test
    void aSpyLocksAndCanBeStubbedAndVerified() {
        doReturn("stubbed").when(shop).buy(3);

        assertThat(shop.buyWithNext(1)).isEqualTo("product-1 product-2");
        assertThat(shop.buyWithNext(2)).isEqualTo("product-2 stubbed");
        verify(shop).buy(1);
    }

    private static String heldKey() {
        try {
            return HeldLock.current().key();
        } catch (IllegalStateException none) {
            return "unlocked";
        }
    }

    record Seen(CompletableFuture<String> byJob, CompletableFuture<String> byThread) {}

    static class Shop {
        @ZkLock("product-#<id>")
        public String buy(long id) {
            return heldKey();
        }

        @ZkLock("product-#<id>")
        public String buyWithNext(long id) {
            return buy(id) + " " + buy(id + 1);
        }
    }

    static class Report extends QuartzJobBean {
        @Autowired
        Seen seen;

        @Override
        @ZkLock("report")
        protected void executeInternal(JobExecutionContext execution) {
            seen.byJob().complete(heldKey());
        }
    }

    static class Poller implements Runnable {
        @Autowired
        Seen seen;

        public void start() {
            new Thread(this).start();
        }

        @Override
        @ZkLock("poll")
        public void run() {
            seen.byThread().complete(heldKey());
        }
    }

    @Configuration
    @Import({Shop.class, Poller.class})
    static class Application {
        @Bean
        Seen seen() {
            return new Seen(new CompletableFuture<>(), new CompletableFuture<>());
        }

        @Bean
        SchedulerFactoryBean quartz(ApplicationContext context) {
            SpringBeanJobFactory jobs = new SpringBeanJobFactory();
            jobs.setApplicationContext(context);
            SchedulerFactoryBean quartz = new SchedulerFactoryBean();
            quartz.setJobFactory(jobs);
            return quartz;
        }
    }
}
