-- Claiming a job moves its `run_at` forward, so the job of a node that died comes due again.
CREATE TABLE job (
    id       $SERIAL,
    task     TEXT NOT NULL,
    lane     $KEY NOT NULL,
    priority SMALLINT NOT NULL,
    attempts SMALLINT NOT NULL,
    run_at   BIGINT NOT NULL
);
CREATE INDEX job_by_turn ON job (priority, run_at);

-- The links whose destination was gone at the last check.
CREATE TABLE failed_check (
    link_id     $ID,
    destination TEXT NOT NULL,
    failures    BIGINT NOT NULL,
    fault       TEXT NOT NULL,
    next_at     BIGINT NOT NULL
);
CREATE INDEX failed_check_by_turn ON failed_check (next_at);

-- How far each reader has counted each segment of the click journal.
CREATE TABLE journal_position (
    reader     $KEY NOT NULL,
    segment    $KEY NOT NULL,
    start_byte BIGINT NOT NULL,
    record     BIGINT NOT NULL,
    end_byte   BIGINT,
    done       BIGINT NOT NULL,
    PRIMARY KEY (reader, segment)
);

CREATE TABLE click_loss (
    cause   $KEY PRIMARY KEY,
    clicks  BIGINT NOT NULL,
    last_at BIGINT NOT NULL
);
