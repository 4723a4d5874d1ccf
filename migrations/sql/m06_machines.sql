-- The servers that are running, or may have clicks in their journals.
CREATE TABLE node (
    id            $KEY PRIMARY KEY,
    name          TEXT NOT NULL,
    region        TEXT,
    version       TEXT NOT NULL,
    seen_at       BIGINT NOT NULL,
    counted_until BIGINT NOT NULL,
    backlog_bytes BIGINT NOT NULL,
    backlog_ms    BIGINT NOT NULL,
    lag_ms        BIGINT NOT NULL
);

-- The centre has no URL. `keys` has a bit for each shard key that it holds, and `leaving` for each of
-- those that a move has closed to writes.
CREATE TABLE shard (
    id         $SERIAL,
    name       $KEY NOT NULL UNIQUE,
    url        TEXT,
    direct_url TEXT,
    region     TEXT,
    keys       BIGINT NOT NULL,
    leaving    BIGINT NOT NULL
);

CREATE TABLE region_domain (
    domain $KEY PRIMARY KEY,
    region TEXT NOT NULL
);
