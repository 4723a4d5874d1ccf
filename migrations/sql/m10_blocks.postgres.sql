-- Compressing either would cost much time, and save little.
ALTER TABLE visit_block ALTER COLUMN bytes SET STORAGE EXTERNAL;
ALTER TABLE visitor_node ALTER COLUMN hashes SET STORAGE EXTERNAL;
