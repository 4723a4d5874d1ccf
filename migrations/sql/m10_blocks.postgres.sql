-- Compressing these would cost much time, and save little.
ALTER TABLE visit_block ALTER COLUMN columns SET STORAGE EXTERNAL, ALTER COLUMN details SET STORAGE EXTERNAL;
ALTER TABLE visitor_node ALTER COLUMN hashes SET STORAGE EXTERNAL;
