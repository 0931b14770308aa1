package io.github.zklock.scenarios.data.store;

import org.springframework.data.repository.CrudRepository;

/** The product table through Spring Data JDBC. */
public interface StockRows extends CrudRepository<StockRows.Row, Long> {

    @org.springframework.data.relational.core.mapping.Table("PRODUCT")
    record Row(@org.springframework.data.annotation.Id long id, int stock) {}
}
