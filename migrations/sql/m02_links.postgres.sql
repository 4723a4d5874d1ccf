CREATE SEQUENCE link_number;

-- Ids don't commit in order here, so followers go by the transaction that wrote each event.
ALTER TABLE event ADD COLUMN xid BIGINT NOT NULL DEFAULT pg_current_xact_id()::text::bigint;
CREATE INDEX event_by_xid ON event (xid);

-- Where the extension is missing or not allowed, search gives the same results by reading every link.
DO $$ BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX url_search ON url USING gin (search_text gin_trgm_ops) WITH (gin_pending_list_limit = 1024);
EXCEPTION WHEN insufficient_privilege OR undefined_file OR feature_not_supported THEN NULL;
END $$;
