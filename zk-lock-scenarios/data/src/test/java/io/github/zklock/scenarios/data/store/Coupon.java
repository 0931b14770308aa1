package io.github.zklock.scenarios.data.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.SQLRestriction;

/** Deleted by a flag. */
@Entity
@SQLRestriction("withdrawn = false")
public class Coupon {

    @Id
    public long id;

    public int uses;
    public boolean withdrawn;
}
