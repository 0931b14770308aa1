package io.github.zklock.testbed;

/** Threads that never keep a JVM alive. */
final class Daemons {

    private Daemons() {}

    static Thread create(String name, Runnable task) {
        Thread thread = new Thread(task, "testbed-" + name);
        thread.setDaemon(true);
        return thread;
    }

    static void start(String name, Runnable task) {
        create(name, task).start();
    }
}
