CREATE TABLE link_number (last BIGINT NOT NULL);
INSERT INTO link_number VALUES (0);

CREATE VIRTUAL TABLE url_search USING fts5 (
    search_text, content = 'url', content_rowid = 'id',
    tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
-- Every commit adds a segment, and merging 16 at a time rewrites each half as often as the default 4.
INSERT INTO url_search (url_search, rank) VALUES ('automerge', 16), ('crisismerge', 32);
CREATE TRIGGER url_search_insert AFTER INSERT ON url BEGIN
    INSERT INTO url_search (rowid, search_text) VALUES (new.id, new.search_text);
END;
CREATE TRIGGER url_search_delete AFTER DELETE ON url BEGIN
    INSERT INTO url_search (url_search, rowid, search_text) VALUES ('delete', old.id, old.search_text);
END;
CREATE TRIGGER url_search_update AFTER UPDATE OF search_text ON url BEGIN
    INSERT INTO url_search (url_search, rowid, search_text) VALUES ('delete', old.id, old.search_text);
    INSERT INTO url_search (rowid, search_text) VALUES (new.id, new.search_text);
END;
