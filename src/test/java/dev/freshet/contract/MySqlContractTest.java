package dev.freshet.contract;

import dev.freshet.support.MariaDb;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class MySqlContractTest extends MariaDbFamilyContract {
    @Override
    MariaDb startServer() {
        return MariaDb.startMySql();
    }
}
