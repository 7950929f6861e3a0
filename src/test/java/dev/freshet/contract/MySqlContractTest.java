package dev.freshet.contract;

import org.junit.jupiter.api.Tag;
import dev.freshet.support.MariaDb;

@Tag("slow")
class MySqlContractTest extends MariaDbFamilyContract {
    @Override
    MariaDb startServer() {
        return MariaDb.startMySql();
    }
}
