-- A workspace's terms.
ALTER TABLE workspace ADD COLUMN links_for_members BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE workspace ADD COLUMN editors_change_own BOOLEAN NOT NULL DEFAULT false;

-- Where its next session begins. They may have left that workspace since.
ALTER TABLE account ADD COLUMN last_workspace_id BIGINT;

-- The hash of each address that an owner has removed. A new account with it doesn't join by itself.
CREATE TABLE removed_address (
    workspace_id BIGINT NOT NULL REFERENCES workspace (id),
    email_hash   $KEY NOT NULL,
    PRIMARY KEY (workspace_id, email_hash)
);
