-- The addresses of the links that forward paths, folded. No other workspace can make an alias under one.
CREATE TABLE forwarder (
    domain_id    BIGINT NOT NULL,
    fold         $KEY NOT NULL,
    link_id      BIGINT NOT NULL,
    workspace_id BIGINT NOT NULL,
    PRIMARY KEY (domain_id, fold, link_id)
) $CLUSTERED;
CREATE INDEX forwarder_by_link ON forwarder (link_id);
