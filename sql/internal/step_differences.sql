-- One row per include that differs between a release and the one before.
select
    *,
    new_release as release
from internal.include_differences(
    getvariable('project'), getvariable('previous_releases'), getvariable('releases')
)
