INSERT INTO notes VALUES ('migrated; once');
