package io.github.zklock.chaos;

import java.util.random.RandomGenerator;

/** The keys of a chaos run: {@code count} numbers from {@code first}. The smaller a group, the harder the fight. */
record Keys(int first, int count) {

    static final String PREFIX = "key-";

    static final Keys HOT = new Keys(0, 3);
    /** Each guards the database row of its number. */
    static final Keys ROWS = new Keys(10, 4);

    static final Keys READ_WRITE = new Keys(20, 2);
    static final Keys PERMITS = new Keys(30, 2);
    static final Keys SEVERAL = new Keys(40, 12);
    static final Keys ASYNC = new Keys(60, 4);
    static final Keys JOBS = new Keys(70, 2);
    static final Keys SEATS = new Keys(74, 5);
    static final Keys LONG = new Keys(80, 3);
    /** Stands for the role in the journal. */
    static final Keys ROLE = new Keys(90, 1);
    /** So many that most are idle, and are swept or reaped and then made again. */
    static final Keys COLD = new Keys(100, 10_000);

    /** All workers move through these together, so that they race for keys that have no node yet. */
    static final Keys NEW_SEATS = new Keys(20_000, 6_000);

    static String name(int key) {
        return PREFIX + key;
    }

    static int number(String name) {
        return Integer.parseInt(name.substring(PREFIX.length()));
    }

    /** Another one every 50 ms. */
    int present() {
        return first + (int) (System.currentTimeMillis() / 50 % count);
    }

    int pick(RandomGenerator random) {
        return first + random.nextInt(count);
    }
}
