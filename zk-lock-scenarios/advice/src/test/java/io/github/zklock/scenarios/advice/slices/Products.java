package io.github.zklock.scenarios.advice.slices;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkLock;
import org.springframework.data.repository.CrudRepository;

public interface Products extends CrudRepository<Product, Long> {

    @ZkLock("product-#<id>")
    default String reserve(long id) {
        return HeldLock.current().key() + " of " + count();
    }
}
