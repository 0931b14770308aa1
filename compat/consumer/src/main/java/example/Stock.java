package example;

import io.github.zklock.ZkLock;
import java.util.concurrent.Callable;
import org.springframework.stereotype.Service;

@Service
public class Stock {

    @ZkLock(key = "product-#<id>")
    public <T> T whileLocked(long id, Callable<T> body) throws Exception {
        return body.call();
    }
}
