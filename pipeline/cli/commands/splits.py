"""doxtrend splits"""

from doxtrend.pipeline.answers.cuts import unjudged
from doxtrend.pipeline.answers.selection import caveat, choose_release, missing_bytes, release_facts
from doxtrend.pipeline.answers.splits import COLUMNS, best_splits, how_to_split
from doxtrend.pipeline.answers.weights import missing_weights, whole_bytes
from doxtrend.pipeline.cli import options
from doxtrend.pipeline.cli.output import (
    figure,
    say,
    say_notes,
    share_of,
    show,
    show_head,
    show_json,
    show_records,
    size,
    with_share,
    write,
)
from doxtrend.pipeline.cli.sections import (
    Quote,
    Section,
    show_markdown_sections,
    spelled,
    with_its_bytes,
)
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.runs.upgrade import open_current_warehouse
from doxtrend.pipeline.text.escaping import markdown_code
from doxtrend.pipeline.warehouse.database import Row


@options.command("splits --limit 3")
@options.project
@options.release
@options.limit(10, "Splits.")
@options.output_format("markdown")
def splits(home: Home, project: str | None, release: str | None, limit: int, form: str) -> None:
    """List the headers of which only a part needs a costly include, the best first."""
    with open_current_warehouse(home, say) as connection:
        key = choose_release(connection, project, release)
        facts = release_facts(connection, key)
        found = best_splits(connection, key, limit)
        say_notes([caveat(facts), missing_bytes(facts), unjudged(connection, facts)])
        show_head(missing_weights(connection, facts), form)
    if form == "json":
        show_json(found)
    elif form == "csv":
        show_records(COLUMNS, found)
    elif not found:
        show(f"No split is known for {key.project} {key.release}.")
    elif form == "markdown":
        write(
            f"### Headers to split in {markdown_code(key.project)} {markdown_code(key.release)}\n"
        )
        cells = [_cells(split, facts, markdown_code) for split in found]
        show_markdown_sections(
            [Section("", ("rank", "header", "loses", "saves", "share", "how"), cells)]
        )
    else:
        show(f"Splits of {with_its_bytes(facts)}. Savings overlap.")
        for split in found:
            number, header, name, saving, _, how = _cells(split, facts, str)
            saving = with_share(saving, split["net_bytes"], whole_bytes(facts))
            show()
            show(f"{number}. {header}: free it of {name}, to save {saving}")
            show(f"   {how}")


def _cells(split: Row, facts: Row, quote: Quote) -> tuple[str, ...]:
    return (
        figure(split["rank"]),
        quote(split["path"]),
        quote(spelled(split)),
        size(split["net_bytes"]),
        share_of(split["net_bytes"], whole_bytes(facts)),
        how_to_split(split, quote),
    )
