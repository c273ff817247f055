-- One row per project file.
select
    project,
    release,
    path,
    depth,
    deepest_chain,
    direct_includes,
    direct_external,
    transitive_includes,
    expanded_lines,
    is_exact
from stored_include_depth
