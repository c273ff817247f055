-- One row per file. A figure is NULL where the evidence cannot tell it.
with figures as (
    select
        g.*,
        f.direct_external,
        f.code_bytes,
        f.evidence is not null as are_includes_known,
        f.evidence is not null or g.transitive_includes > 0 as has_includes
    from stored_file_figures as g
    inner join stored_files as f on g.release = f.release and g.path = f.path
)

select
    project,
    release,
    path,
    if(has_includes, depth, null) as depth,
    if(has_includes and depth = chain_depth, deepest_chain, null) as deepest_chain,
    if(are_includes_known, direct_includes, null) as direct_includes,
    direct_external,
    if(has_includes, transitive_includes, null) as transitive_includes,
    if(has_includes and is_listed, expanded_lines, null) as expanded_lines,
    is_exact,
    if(has_includes and is_listed and code_bytes is not null, expanded_bytes, null)
        as expanded_bytes
from figures
order by list_position(getvariable('releases'), release), path
