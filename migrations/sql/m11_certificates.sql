-- What each name has from an ACME server, and how its orders are going. `pem` is the chain and then the key.
CREATE TABLE certificate (
    host       $KEY PRIMARY KEY,
    -- The ACME server that was last asked, and when it is next to be.
    directory  TEXT NOT NULL,
    next_at    BIGINT NOT NULL,
    -- Orders that have failed in a row, why the last did, and where the name then pointed.
    failures   BIGINT NOT NULL,
    problem    TEXT,
    addresses  TEXT,
    starts_at  BIGINT,
    expires_at BIGINT,
    pem        TEXT
);
