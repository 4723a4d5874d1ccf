#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(
        "a database URL, such as DATABASE_URL, \
         must look like postgres://user:password@host/database or sqlite://path/to/file"
    )]
    BadUrl,
    #[error("PITH_VALKEY_URL must look like redis://host:6379, or rediss://:password@host for TLS")]
    BadValkeyUrl,
    #[error(
        "{0} needs PostgreSQL, and was given SQLite; \
         set DATABASE_URL to postgres://user:password@host/database"
    )]
    NeedsPostgres(&'static str),
    #[error("set PITH_ANALYTICS_DATABASE_URL to the empty database that the statistics should move to")]
    NoAnalytics,
    #[error("there is no Pith database at {0}; run `pith serve` or `pith migrate` to create one")]
    Missing(String),
    #[error("the database at {0} is from an older release; run `pith migrate` to upgrade it")]
    Older(String),
    #[error("the database at {0} is from a newer release of Pith, so it was left untouched")]
    Newer(String),
    #[error("can't use the database at {0}: {1}")]
    Unreachable(String, String),
    #[error("can't use the data folder {0}: {1}")]
    Folder(String, std::io::Error),
    #[error("another Pith server is using the data folder {0}; stop it first, or use another PITH_DATA_DIR")]
    FolderInUse(String),
}
