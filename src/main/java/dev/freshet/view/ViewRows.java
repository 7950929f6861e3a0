package dev.freshet.view;

import java.util.List;
import java.util.Optional;
import org.springframework.data.jdbc.repository.query.Modifying;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.Repository;

interface ViewRows extends Repository<StoredView, Long> {
    StoredView save(StoredView view);

    Optional<StoredView> findById(long id);

    void deleteById(long id);

    @Query("SELECT version FROM freshet_catalog.materialized_view WHERE id = :id")
    Optional<Integer> versionOf(long id);

    @Query("""
            SELECT id FROM freshet_catalog.materialized_view WHERE id NOT IN (SELECT view_id FROM freshet_catalog.view_draft)
            ORDER BY id LIMIT :limit OFFSET :offset""")
    List<Long> page(int limit, long offset);

    @Query("SELECT view_id FROM freshet_catalog.view_source WHERE source_id = :id ORDER BY view_id")
    List<Long> readersOf(long id);

    @Query("""
            SELECT id AS run_id, started_at, finished_at, error_code AS code, error_detail AS detail FROM freshet_catalog.run
            WHERE view_id = :id AND status = 'FAILED' AND kind = 'REFRESH' ORDER BY id DESC LIMIT 1""")
    Optional<LastFailure> lastFailureOf(long id);

    @Modifying
    @Query("UPDATE freshet_catalog.view_state SET obstacle_code = :code, obstacle_detail = :detail WHERE view_id = :id")
    void setObstacle(long id, String code, String detail);

    @Modifying
    @Query("""
            UPDATE freshet_catalog.view_state
            SET refreshed_at = NULL, completely_refreshed_at = NULL, obstacle_code = NULL, obstacle_detail = NULL
            WHERE view_id = :id""")
    void markNotBuilt(long id);
}
