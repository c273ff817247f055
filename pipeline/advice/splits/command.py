from doxtrend.pipeline.advice.question import Question, unjudged
from doxtrend.pipeline.advice.splits.answer import COLUMNS, best_splits, how_to_split
from doxtrend.pipeline.answers.weights import whole_bytes
from doxtrend.pipeline.database.connection import Row
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import (
    figure,
    share_of,
    show,
    show_json,
    show_records,
    size,
    with_share,
    write,
)
from doxtrend.pipeline.terminal.sections import (
    Quote,
    Section,
    show_markdown_sections,
    spelled,
    with_its_bytes,
)
from doxtrend.pipeline.text.escaping import markdown_code

EXAMPLES = ["splits --limit 3"]


@options.limit(10, "Splits.")
@options.output_format("markdown")
def splits(question: Question, limit: int, form: str) -> None:
    """List the headers of which only a part needs a costly include, the best first."""
    key, facts = question.key, question.facts
    found = best_splits(question.connection, key, limit)
    question.show_caveats(form, unjudged(question.connection, facts))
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
