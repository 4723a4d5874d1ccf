-- Whether a link is in print: what its owner says, and whether its QR code has been downloaded or scanned.
ALTER TABLE url ADD COLUMN in_print BOOLEAN;
CREATE INDEX url_in_print ON url (id) WHERE in_print;
ALTER TABLE link_total ADD COLUMN is_printed BOOLEAN NOT NULL DEFAULT false;
UPDATE link_total SET is_printed = true WHERE link_id IN (SELECT link_id FROM visit WHERE is_scan);
CREATE INDEX link_total_printed ON link_total (link_id) WHERE is_printed;

-- Every link that is checked has a row. `page` is where its destination ended when it last worked, and
-- `moved_to` where it ends now, if that is on another site.
ALTER TABLE failed_check RENAME TO link_check;
DROP INDEX failed_check_by_turn;
CREATE INDEX link_check_by_turn ON link_check (next_at);
ALTER TABLE link_check ADD COLUMN checked_at BIGINT;
ALTER TABLE link_check ADD COLUMN worked_at BIGINT;
ALTER TABLE link_check ADD COLUMN page TEXT;
ALTER TABLE link_check ADD COLUMN moved_to TEXT;

-- What a node is running out of, as a sentence.
ALTER TABLE node ADD COLUMN shortage TEXT;
