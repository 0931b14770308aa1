package io.github.zklock.scenarios.advice.slices;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Product {

    @Id
    long id;
}
