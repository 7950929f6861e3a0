-- The views that a read corrects by their pending changes. A build adds the row before the view's own.
CREATE TABLE freshet_catalog.view_real_time (
    view_id bigint PRIMARY KEY REFERENCES freshet_catalog.materialized_view ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    -- Anyone may call the functions that give a real-time view's rows, but only with this, which the view reads as its owner.
    read_key uuid NOT NULL DEFAULT gen_random_uuid()
);
