package io.github.zklock.scenarios.data.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Supplier {

    @Id
    long id;

    String name;

    public String getName() {
        return name;
    }
}
