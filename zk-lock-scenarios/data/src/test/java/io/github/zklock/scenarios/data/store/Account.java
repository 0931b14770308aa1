package io.github.zklock.scenarios.data.store;

import jakarta.persistence.Basic;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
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
    @Basic(fetch = FetchType.LAZY)
    public String terms;
}
