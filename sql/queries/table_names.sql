-- One row per table of the warehouse, with its name as a query spells it.
select if(schema_name = 'main', '', schema_name || '.') || table_name as name
from duckdb_tables()
