package io.github.zklock.scenarios.data.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.ParamDef;

@Entity
@FilterDef(name = "atLeast", parameters = @ParamDef(name = "stars", type = Integer.class))
public class Review {

    @Id
    public long id;

    public int stars;

    @ManyToOne
    public Product product;
}
