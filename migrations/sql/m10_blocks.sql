-- Visits of one workspace and UTC day, as columns in order of link. Its `details` are what few
-- readers need: each visit's exact time and its number.
-- Blocks that were sorted together share a `run`, and the visits of a folded one are in the summaries.
CREATE TABLE visit_block (
    id           $SERIAL,
    workspace_id BIGINT NOT NULL,
    day          BIGINT NOT NULL,
    run          BIGINT NOT NULL,
    is_folded    BOOLEAN NOT NULL,
    visits       BIGINT NOT NULL,
    first_link   BIGINT NOT NULL,
    last_link    BIGINT NOT NULL,
    first_at     BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    first_number BIGINT NOT NULL,
    last_number  BIGINT NOT NULL,
    columns      $BYTES NOT NULL,
    details      $BYTES NOT NULL
);
CREATE INDEX visit_block_by_day ON visit_block (workspace_id, day);
CREATE INDEX visit_block_unfolded ON visit_block (workspace_id, day) WHERE NOT is_folded;
CREATE INDEX visit_block_by_number ON visit_block (last_number, workspace_id);

-- Who has clicked a link on a UTC day, as hashes under that day's salt, in a tree of sorted lists.
CREATE TABLE visitor_node (
    day    BIGINT NOT NULL,
    node   BIGINT NOT NULL,
    hashes $BYTES NOT NULL,
    PRIMARY KEY (day, node)
);

-- A job empties these two into those. Under new names, a node that isn't upgraded yet can't add to them, and
-- keeps its clicks in its journal.
ALTER TABLE visit RENAME TO visit_row;
ALTER TABLE visitor RENAME TO visitor_row;
INSERT INTO setting (name, value)
    SELECT 'last_visit', CAST(id AS TEXT) FROM visit_row ORDER BY id DESC LIMIT 1;
INSERT INTO job (task, lane, priority, attempts, run_at)
    SELECT '{"task":"convert_visits"}', '', 2, 0, 0 FROM setting WHERE name = 'instance_id';

-- Nor can such a node erase or move summaries without their blocks, or take a turn at a webhook, whose newer
-- events it would pass over.
ALTER TABLE summary RENAME COLUMN bots TO bot_clicks;
ALTER TABLE webhook RENAME COLUMN after_visit TO after_number;
