package io.github.zklock.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** A product's row as JPA sees it. It has no version, so only the lock keeps its updates apart. */
@Entity
@Table(name = "product")
public class ProductEntity {

    @Id
    private long id;

    private String name = "";

    private int stock;

    @SuppressWarnings("UnusedVariable") // Hibernate reads it.
    private int sold;

    protected ProductEntity() {}

    Sale sellOne() {
        if (stock < 1) {
            throw Refusal.soldOut(name, stock);
        }
        stock--;
        sold++;
        return new Sale(id, 1, stock);
    }
}
