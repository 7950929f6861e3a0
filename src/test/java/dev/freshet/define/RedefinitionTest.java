package dev.freshet.define;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.ViewSettings;
import dev.freshet.view.Build;
import dev.freshet.view.Definition;
import dev.freshet.view.Maintenance;
import dev.freshet.view.RefreshOn;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedefinitionTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # maintenance, method, createLogs, refreshOn, sameQuery, plan
            FAST,          FORCE,  false,      DEMAND,    true,      Keep
            FAST,          FORCE,  false,      COMMIT,    true,      Keep
            FAST,          FORCE,  false,      DEMAND,    false,     Rebuild
            FAST,          FAST,   true,       DEMAND,    true,      ChangeOptions
            AWAITING_LOGS, FORCE,  false,      DEMAND,    true,      Keep
            AWAITING_LOGS, FORCE,  true,       DEMAND,    true,      Rebuild
            AWAITING_LOGS, FORCE,  false,      COMMIT,    true,      Rebuild
            COMPLETE_ONLY, FORCE,  true,       DEMAND,    true,      ChangeOptions
            COMPLETE_ONLY, FAST,   false,      DEMAND,    true,      Rebuild
            """)
    void aViewIsRebuiltOnlyForNewRowsOrToBecomeFast(
            Maintenance maintenance,
            RefreshMethod method,
            boolean createLogs,
            RefreshOn refreshOn,
            boolean sameQuery,
            String plan) {
        Definition old = definition("select 1", RefreshMethod.FORCE, false);
        Definition wanted = definition("SELECT 1", method, createLogs);

        assertThat(Redefinition.plan(old, maintenance, wanted, refreshOn == RefreshOn.COMMIT, sameQuery)
                        .getClass()
                        .getSimpleName())
                .isEqualTo(plan);
    }

    private static Definition definition(String query, RefreshMethod method, boolean createLogs) {
        return new Definition(
                query, new ViewSettings(List.of(), "UTC"), method, Build.IMMEDIATE, createLogs, List.of(), List.of());
    }
}
