package io.github.zklock.shop;

import java.util.List;
import java.util.function.LongUnaryOperator;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** The product table. Each row remembers the highest fencing token that it has seen, and obeys only that one. */
@Repository
class Inventory {

    private static final String PRODUCTS = "SELECT id, name, stock, sold, offered, restocks FROM product";
    private static final String SELL = "UPDATE product SET stock = :stock, sold = sold + :quantity WHERE id = :id";

    private final JdbcClient jdbc;

    Inventory(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    List<Product> all() {
        return jdbc.sql(PRODUCTS + " ORDER BY id").query(Product.class).list();
    }

    Product find(long id) {
        return jdbc.sql(PRODUCTS + " WHERE id = :id")
                .param("id", id)
                .query(Product.class)
                .optional()
                .orElseThrow(() -> Refusal.unknownProduct(id));
    }

    /**
     * Shuts out earlier holders, and only then reads: a paused one could otherwise still write between our read and our
     * write. It commits at once, so no row lock is held while the buyer pays.
     */
    Product fenceAndFind(long id, long token) {
        int fenced = jdbc.sql("UPDATE product SET fence = :token WHERE id = :id AND fence <= :token")
                .param("id", id)
                .param("token", token)
                .update();
        Product product = find(id);
        requireUpdated(fenced, id);
        return product;
    }

    /** Writes all of the sales or none. */
    @Transactional
    void write(List<Sale> sales, LongUnaryOperator tokenOfProduct) {
        for (Sale sale : sales) {
            int written = statement(SELL + " AND fence = :token", sale)
                    .param("token", tokenOfProduct.applyAsLong(sale.productId()))
                    .update();
            requireUpdated(written, sale.productId());
        }
    }

    void writeUnfenced(Sale sale) {
        statement(SELL, sale).update();
    }

    /** Reads nothing, so one statement can both fence and write. */
    @Transactional
    Product restock(long id, int stock, long token) {
        int written = jdbc.sql("UPDATE product SET stock = :stock, sold = 0, offered = :stock, restocks = restocks + 1,"
                        + " fence = :token WHERE id = :id AND fence <= :token")
                .param("id", id)
                .param("stock", stock)
                .param("token", token)
                .update();
        Product product = find(id);
        requireUpdated(written, id);
        return product;
    }

    private JdbcClient.StatementSpec statement(String sql, Sale sale) {
        return jdbc.sql(sql)
                .param("id", sale.productId())
                .param("stock", sale.stock())
                .param("quantity", sale.quantity());
    }

    private static void requireUpdated(int rows, long id) {
        if (rows == 0) {
            throw Refusal.fencedOff(id);
        }
    }
}
