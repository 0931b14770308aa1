package io.github.zklock.scenarios.data.store;

import io.github.zklock.ZkLock;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Checkout {

    private final Products products;
    private final JdbcTemplate jdbc;

    Checkout(Products products, JdbcTemplate jdbc) {
        this.products = products;
        this.jdbc = jdbc;
    }

    @ZkLock(key = "product-#<id>")
    @Transactional
    public void buy(long id) {
        products.findById(id).orElseThrow().stock--;
    }

    @ZkLock(key = "product-#<product.id>")
    @Transactional
    public void buy(Product product) {
        product.stock--;
        products.save(product);
    }

    @ZkLock(key = "product-#<id>")
    public void buyWithSql(long id) {
        int stock = jdbc.queryForObject("SELECT stock FROM product WHERE id = ?", Integer.class, id);
        jdbc.update("UPDATE product SET stock = ? WHERE id = ?", stock - 1, id);
    }

    @ZkLock(key = "product-#<id>")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void buyInOwnTransaction(long id) {
        products.findById(id).orElseThrow().stock--;
    }
}
