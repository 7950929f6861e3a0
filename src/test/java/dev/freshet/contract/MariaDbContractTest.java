package dev.freshet.contract;

import dev.freshet.support.MariaDb;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class MariaDbContractTest extends MariaDbFamilyContract {
    @Override
    MariaDb startServer() {
        return MariaDb.start();
    }
}
