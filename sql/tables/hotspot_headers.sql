-- One row per header, ranked by how often it changes times what a change rebuilds.
select * from internal.ranked_headers(getvariable('project'), getvariable('releases'), null)
order by list_position(getvariable('releases'), release), rank
