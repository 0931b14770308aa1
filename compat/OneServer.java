import io.github.zklock.testbed.Ensemble;

/** Starts a ZooKeeper server on a free loopback port, prints its address, and keeps it until this JVM is ended. */
class OneServer {

    public static void main(String[] args) throws InterruptedException {
        Ensemble ensemble = Ensemble.ofOne().start();
        Runtime.getRuntime().addShutdownHook(new Thread(ensemble::close));
        System.out.println(ensemble.connectString());
        Thread.currentThread().join();
    }
}
