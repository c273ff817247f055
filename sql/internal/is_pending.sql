-- Whether a row is of a release that is being added, or also of the one before such a release.
create or replace temporary macro is_pending(the_project, the_release) as
the_project = getvariable('project') and list_contains(getvariable('releases'), the_release);

create or replace temporary macro is_compared(the_project, the_release) as
the_project = getvariable('project')
and list_contains(getvariable('releases') || getvariable('previous_releases'), the_release);
