package io.github.zklock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.ZkLock;
import io.github.zklock.chaos.Counters;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A process whose threads each get part of the way through a locked update, and go on when it reads a line. */
public final class SleeperMain {

    static final String READY = "@ready";
    static final String RESULTS = "@results";
    static final int AMOUNT = 100;

    /** How a thread updates its row, and where it is when the process is stopped. */
    enum Update {
        STOPPED_BEFORE_FENCE,
        STOPPED_BEFORE_READ,
        STOPPED_BEFORE_WRITE,
        STOPPED_AFTER_WRITE,
        UNFENCED,
        TRANSACTION_INSIDE_LOCK,
        LOCK_INSIDE_TRANSACTION;

        @SuppressWarnings("EnumOrdinal") // Any number of its own will do.
        int row() {
            return ordinal();
        }
    }

    private final Phaser stop = new Phaser(Update.values().length + 1);
    private final ApplicationContext application;
    private final Rows rows;
    private final Counters counters;

    private SleeperMain(ApplicationContext application) {
        this.application = application;
        this.rows = application.getBean(Rows.class);
        this.counters = new Counters(application.getBean(DataSource.class));
    }

    public static void main(String[] args) throws IOException {
        new SleeperMain(SmallApplication.with(Database.class, Rows.class).run(args)).run();
    }

    private void run() throws IOException {
        List<HeldLock> everyKind = Kind.occupyAll(Client.of(application));
        List<CompletableFuture<String>> results = new ArrayList<>();
        for (Update update : Update.values()) {
            results.add(CompletableFuture.supplyAsync(() -> describe(update), task -> new Thread(task).start()));
        }
        stop.arriveAndAwaitAdvance();
        System.out.println(READY);
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        long held = everyKind.stream().filter(HeldLock::isHeld).count();
        stop.arriveAndAwaitAdvance();
        System.out.println(RESULTS + " held=" + held + " "
                + results.stream().map(CompletableFuture::join).toList());
    }

    private String describe(Update update) {
        try {
            perform(update);
            return "returned";
        } catch (LockLostException lost) {
            return "lost";
        }
    }

    private void perform(Update update) {
        int row = update.row();
        Runnable addUnfenced = () -> {
            long total = counters.read(row);
            sleep();
            counters.writeUnfenced(row, total + AMOUNT);
        };
        switch (update) {
            case UNFENCED -> rows.locked(row, addUnfenced);
            case TRANSACTION_INSIDE_LOCK -> rows.lockedInTransaction(row, addUnfenced);
            case LOCK_INSIDE_TRANSACTION ->
                new TransactionTemplate(application.getBean(JdbcTransactionManager.class))
                        .executeWithoutResult(transaction -> {
                            rows.locked(row, () -> {});
                            addUnfenced.run();
                        });
            default -> rows.locked(row, () -> addFenced(update, row));
        }
    }

    private void addFenced(Update update, int row) {
        long token = HeldLock.current().fencingToken();
        if (after(update == Update.STOPPED_BEFORE_FENCE, () -> counters.fence(row, token))) {
            long total = after(update == Update.STOPPED_BEFORE_READ, () -> counters.read(row));
            after(update == Update.STOPPED_BEFORE_WRITE, () -> counters.write(row, total + AMOUNT, token));
        }
        if (update == Update.STOPPED_AFTER_WRITE) {
            sleep();
        }
    }

    private <T> T after(boolean sleep, Supplier<T> step) {
        if (sleep) {
            sleep();
        }
        return step.get();
    }

    private void sleep() {
        stop.arriveAndAwaitAdvance();
        stop.arriveAndAwaitAdvance();
    }

    static class Rows {

        @ZkLock("row-#<row>")
        public void locked(int row, Runnable body) {
            body.run();
        }

        @ZkLock("row-#<row>")
        @Transactional
        public void lockedInTransaction(int row, Runnable body) {
            body.run();
        }
    }

    @EnableTransactionManagement
    static class Database {

        @Bean
        DataSource dataSource(@Value("${database}") String url) {
            return Counters.connect(url);
        }

        @Bean
        JdbcTransactionManager transactionManager(DataSource dataSource) {
            return new JdbcTransactionManager(dataSource);
        }
    }
}
