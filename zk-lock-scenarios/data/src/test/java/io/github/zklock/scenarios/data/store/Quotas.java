package io.github.zklock.scenarios.data.store;

import jakarta.persistence.QueryHint;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.QueryHints;

public interface Quotas extends JpaRepository<Quota, Long> {

    @Query("select q.remaining from Quota q where q.id = ?1")
    @QueryHints(@QueryHint(name = "org.hibernate.cacheable", value = "true"))
    int remainingOf(long id);
}
