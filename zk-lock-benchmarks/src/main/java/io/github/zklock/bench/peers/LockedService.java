package io.github.zklock.bench.peers;

import io.github.zklock.LockMode;
import io.github.zklock.OnBusy;
import io.github.zklock.ZkLock;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The bean that zk-lock guards: one method for each use of the annotation. */
public class LockedService {

    public record Product(long id) {}

    public record Order(Product product) {}

    @ZkLock(key = "product-#<id>")
    public void exclusive(long id, Runnable body) {
        body.run();
    }

    public void throughThis(long id, Runnable body) {
        exclusive(id, body);
    }

    @ZkLock(key = "product-#<id>", permits = Workloads.MANY_PERMITS)
    public void withOneOfManyPermits(long id, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<order.product.id>")
    public void byPropertyPath(Order order, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#{#order.product().id()}")
    public void bySpel(Order order, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<id>", mode = LockMode.READ)
    public void read(long id, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<id>", mode = LockMode.WRITE)
    public void write(long id, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<id>", permits = Workloads.PERMITS)
    public void withPermit(long id, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<ids>")
    public void several(List<Long> ids, Runnable body) {
        body.run();
    }

    @ZkLock(key = "product-#<id>")
    public CompletableFuture<Long> future(long id, Runnable body) {
        body.run();
        return CompletableFuture.completedFuture(id);
    }

    @ZkLock(key = "product-#<id>", waitFor = "0", onBusy = OnBusy.SKIP)
    public void attemptBusyKey(long id) {
        throw new IllegalStateException("zk-lock granted a busy key.");
    }
}
