package io.github.zklock.scenarios.data.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.Version;

@Entity
public class Account {

    @Id
    public long id;

    @Version
    public long version;

    public String holder;
    public int balance;

    @Lob
    public String terms;
}
