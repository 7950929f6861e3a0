-- Query
select o.id, c.name, o.total from orders o join customer c on c.id = o.customer_id;

-- Plan
--   Rows by c_id or c_id_2: RECOMPUTE_BY_KEY
--     Join: PROPAGATE
--       Table shop_0.orders: READ_LOG
--       Table shop_0.customer: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result_1 (
  "id" int(11) NULL,
  "name" text CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci NULL,
  "total" decimal(10,2) NULL,
  row_id$ bigint AUTO_INCREMENT PRIMARY KEY COMMENT 'freshet: hidden'
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
ALTER TABLE freshet_internal.view_N_result_1
  ADD c_id_2$TAG int(11) NULL COMMENT 'freshet: hidden';
CREATE INDEX view_N_search_1d863cf3_TAG ON freshet_internal.view_N_result_1 ("id");
CREATE INDEX view_N_search_8c0526ba_TAG ON freshet_internal.view_N_result_1 (c_id_2$TAG);

-- Fast refresh

-- List the changed keys of shop_0.orders
-- when pending$1 > 0
BEGIN
  DECLARE row$c_id int(11);
  DECLARE row$deleted$ boolean;
  DECLARE found$ CURSOR FOR
    SELECT changed$1.c_id, sum(changed$1.weight$) < 0 AS deleted$
    FROM (
      SELECT entry$.old_1 AS c_id, -1 AS weight$
      FROM freshet_internal.log_of_orders entry$
      LEFT JOIN freshet_internal.consumed mark$ ON entry$.seq < @freshet_past_bits_1 AND mark$.log_id = 0 AND mark$.view_id = N AND mark$.block = entry$.seq >> 6
      WHERE entry$.batch > @freshet_floor_1
        AND (mark$.bits & (1 << (entry$.seq & 63)) <> 0) IS NOT TRUE
        AND entry$.op IN ('U', 'D')
      UNION ALL
      SELECT entry$.new_1 AS c_id, 1 AS weight$
      FROM freshet_internal.log_of_orders entry$
      LEFT JOIN freshet_internal.consumed mark$ ON entry$.seq < @freshet_past_bits_1 AND mark$.log_id = 0 AND mark$.view_id = N AND mark$.block = entry$.seq >> 6
      WHERE entry$.batch > @freshet_floor_1
        AND (mark$.bits & (1 << (entry$.seq & 63)) <> 0) IS NOT TRUE
        AND entry$.op IN ('U', 'I')
    ) changed$1
    GROUP BY changed$1.c_id
    ORDER BY 1;
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
  OPEN found$;
  LOOP
    FETCH found$ INTO row$c_id, row$deleted$;
    INSERT INTO freshet_internal.view_N_held_1_TAG (c_id, deleted$)
    VALUES (row$c_id, row$deleted$);
    SET rows$ = rows$ + 1;
  END LOOP;
END;
SET @freshet_held_1 = @freshet_held_1 + rows$;

-- List the changed keys of shop_0.customer
-- when pending$2 > 0
BEGIN
  DECLARE row$c_id_2 int(11);
  DECLARE row$deleted$ boolean;
  DECLARE found$ CURSOR FOR
    SELECT changed$2.c_id_2, sum(changed$2.weight$) < 0 AS deleted$
    FROM (
      SELECT entry$.old_1 AS c_id_2, -1 AS weight$
      FROM freshet_internal.log_of_customer entry$
      LEFT JOIN freshet_internal.consumed mark$ ON entry$.seq < @freshet_past_bits_2 AND mark$.log_id = 0 AND mark$.view_id = N AND mark$.block = entry$.seq >> 6
      WHERE entry$.batch > @freshet_floor_2
        AND (mark$.bits & (1 << (entry$.seq & 63)) <> 0) IS NOT TRUE
        AND entry$.op IN ('U', 'D')
      UNION ALL
      SELECT entry$.new_1 AS c_id_2, 1 AS weight$
      FROM freshet_internal.log_of_customer entry$
      LEFT JOIN freshet_internal.consumed mark$ ON entry$.seq < @freshet_past_bits_2 AND mark$.log_id = 0 AND mark$.view_id = N AND mark$.block = entry$.seq >> 6
      WHERE entry$.batch > @freshet_floor_2
        AND (mark$.bits & (1 << (entry$.seq & 63)) <> 0) IS NOT TRUE
        AND entry$.op IN ('U', 'I')
    ) changed$2
    GROUP BY changed$2.c_id_2
    ORDER BY 1;
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
  OPEN found$;
  LOOP
    FETCH found$ INTO row$c_id_2, row$deleted$;
    INSERT INTO freshet_internal.view_N_held_2_TAG (c_id_2, deleted$)
    VALUES (row$c_id_2, row$deleted$);
    SET rows$ = rows$ + 1;
  END LOOP;
END;
SET @freshet_held_2 = @freshet_held_2 + rows$;

-- Recompute the rows under those keys, and compare them with those stored
-- when @freshet_held_1 > 0 OR @freshet_held_2 > 0
BEGIN
  DECLARE row$c_id int(11);
  DECLARE row$c_total decimal(10,2);
  DECLARE row$c_id_2 int(11);
  DECLARE row$c_name text CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
  DECLARE row$weight$ bigint;
  DECLARE found$ CURSOR FOR
    SELECT net$1.c_id, net$1.c_total, net$1.c_id_2, net$1.c_name, net$1.weight$
    FROM (
      SELECT signed$1.c_id, signed$1.c_total, signed$1.c_id_2, signed$1.c_name,
        CAST(sum(signed$1.weight$) AS SIGNED) AS weight$
      FROM (
        SELECT stored$."id" AS c_id, stored$."total" AS c_total, stored$.c_id_2$TAG AS c_id_2,
          stored$."name" AS c_name, -1 AS weight$
        FROM freshet_internal.view_N_result_1 stored$,
        freshet_internal.view_N_held_1_TAG change$1
        WHERE @freshet_held_1 > 0
          AND stored$."id" = change$1.c_id
        UNION ALL
        SELECT orders$1."id" AS c_id, orders$1."total" AS c_total, customer$1."id" AS c_id_2,
          customer$1."name" AS c_name, 1 AS weight$
        FROM "shop_0"."orders" orders$1,
        "shop_0"."customer" customer$1,
        freshet_internal.view_N_held_1_TAG change$1
        WHERE (customer$1."id" = orders$1."customer_id")
          AND @freshet_held_1 > 0
          AND NOT change$1.deleted$
          AND orders$1."id" = change$1.c_id
        UNION ALL
        SELECT stored$."id" AS c_id, stored$."total" AS c_total, stored$.c_id_2$TAG AS c_id_2,
          stored$."name" AS c_name, -1 AS weight$
        FROM freshet_internal.view_N_result_1 stored$,
        freshet_internal.view_N_held_2_TAG change$2
        WHERE @freshet_held_2 > 0
          AND stored$.c_id_2$TAG = change$2.c_id_2
          AND NOT EXISTS (
            SELECT 1
            FROM freshet_internal.view_N_held_1_TAG change$1
            WHERE stored$."id" = change$1.c_id
          )
        UNION ALL
        SELECT orders$2."id" AS c_id, orders$2."total" AS c_total, customer$2."id" AS c_id_2,
          customer$2."name" AS c_name, 1 AS weight$
        FROM "shop_0"."orders" orders$2,
        "shop_0"."customer" customer$2,
        freshet_internal.view_N_held_2_TAG change$2
        WHERE (customer$2."id" = orders$2."customer_id")
          AND @freshet_held_2 > 0
          AND NOT change$2.deleted$
          AND customer$2."id" = change$2.c_id_2
          AND NOT EXISTS (
            SELECT 1
            FROM freshet_internal.view_N_held_1_TAG change$1
            WHERE orders$2."id" = change$1.c_id
          )
      ) signed$1
      GROUP BY signed$1.c_id, signed$1.c_total, signed$1.c_id_2, signed$1.c_name, coalesce(sha2(signed$1.c_name, 256), '')
      HAVING sum(signed$1.weight$) <> 0
      LIMIT 18446744073709551615
    ) net$1;
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
  OPEN found$;
  LOOP
    FETCH found$ INTO row$c_id, row$c_total, row$c_id_2, row$c_name, row$weight$;
    INSERT INTO freshet_internal.view_N_held_3_TAG (c_id, c_total, c_id_2, c_name, weight$)
    VALUES (row$c_id, row$c_total, row$c_id_2, row$c_name, row$weight$);
    SET rows$ = rows$ + 1;
  END LOOP;
END;
SET @freshet_held_3 = @freshet_held_3 + rows$;

-- Delete the lost rows from freshet_internal.view_N_result_1
-- when @freshet_held_3 > 0
BEGIN
  DECLARE row$c_id int(11);
  DECLARE row$c_total decimal(10,2);
  DECLARE row$c_id_2 int(11);
  DECLARE row$c_name text CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
  DECLARE row$weight$ bigint;
  DECLARE found$ CURSOR FOR
    SELECT change$3.c_id, change$3.c_total, change$3.c_id_2, change$3.c_name, -change$3.weight$ AS weight$
    FROM freshet_internal.view_N_held_3_TAG change$3
    WHERE change$3.weight$ < 0;
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
  OPEN found$;
  LOOP
    FETCH found$ INTO row$c_id, row$c_total, row$c_id_2, row$c_name, row$weight$;
    DELETE FROM freshet_internal.view_N_result_1
    WHERE freshet_internal.view_N_result_1."id" <=> row$c_id
      AND freshet_internal.view_N_result_1."total" <=> row$c_total
      AND freshet_internal.view_N_result_1.c_id_2$TAG <=> row$c_id_2
      AND freshet_internal.view_N_result_1."name" <=> row$c_name
      AND CAST(freshet_internal.view_N_result_1."name" AS BINARY) <=> CAST(row$c_name AS BINARY)
    LIMIT row$weight$;
    IF ROW_COUNT() < row$weight$ THEN
      SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 31001,
        MESSAGE_TEXT = 'The tables of the view lack rows that the logs say they should hold.';
    END IF;
    SET rows$ = rows$ + 1;
  END LOOP;
END;

-- Insert the gained rows into freshet_internal.view_N_result_1
-- when @freshet_held_3 > 0
BEGIN
  DECLARE row$c_id int(11);
  DECLARE row$c_total decimal(10,2);
  DECLARE row$c_id_2 int(11);
  DECLARE row$c_name text CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
  DECLARE row$weight$ bigint;
  DECLARE found$ CURSOR FOR
    SELECT change$3.c_id, change$3.c_total, change$3.c_id_2, change$3.c_name, change$3.weight$
    FROM freshet_internal.view_N_held_3_TAG change$3
    WHERE change$3.weight$ > 0;
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
  OPEN found$;
  LOOP
    FETCH found$ INTO row$c_id, row$c_total, row$c_id_2, row$c_name, row$weight$;
    WHILE row$weight$ > 0 DO
      INSERT INTO freshet_internal.view_N_result_1 ("id", "total", c_id_2$TAG, "name")
      VALUES (row$c_id, row$c_total, row$c_id_2, row$c_name);
      SET row$weight$ = row$weight$ - 1;
    END WHILE;
    SET rows$ = rows$ + 1;
  END LOOP;
END;

-- Empty freshet_internal.view_N_held_1_TAG
-- when @freshet_held_1 > 0
DELETE FROM freshet_internal.view_N_held_1_TAG;
SET rows$ = ROW_COUNT();

-- Empty freshet_internal.view_N_held_2_TAG
-- when @freshet_held_2 > 0
DELETE FROM freshet_internal.view_N_held_2_TAG;
SET rows$ = ROW_COUNT();

-- Empty freshet_internal.view_N_held_3_TAG
-- when @freshet_held_3 > 0
DELETE FROM freshet_internal.view_N_held_3_TAG;
SET rows$ = ROW_COUNT();
