package io.github.zklock.scenarios.data.store;

import org.apache.ibatis.annotations.CacheNamespace;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

@Mapper
public interface StockMapper {

    @Select("SELECT stock FROM product WHERE id = #{id}")
    int stockOf(long id);

    /** The same with MyBatis's second level. */
    @Mapper
    @CacheNamespace(blocking = true)
    interface Cached {

        @Select("SELECT stock FROM product WHERE id = #{id}")
        int stockOf(long id);
    }
}
