package io.github.zklock.shop;

import io.github.zklock.ZkLock;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The purchase as most applications would write it: with JPA, and no thought of what was read before. */
@Service
public class JpaShop {

    private final ProductRepository products;

    JpaShop(ProductRepository products) {
        this.products = products;
    }

    /** Buys one item. */
    @ZkLock(key = "product-#<id>")
    @Transactional
    public Sale buy(long id) {
        return products.findById(id).orElseThrow().sellOne();
    }
}
