-- No row, or an error if the project lacks one of the releases. A macro adds this to its result,
-- so that a misspelt name does not pass for a release without files.
create macro internal.refuse_unknown_releases(the_project, the_releases) as table
    select min(asked.name) as name
    from (select unnest(the_releases) as name) as asked
    anti join releases as r on r.project = the_project and asked.name = r.release
    having
        case
            when count(*) = 0 then false
            else error(concat('The project ', the_project, ' has no release ', min(asked.name)))
        end
