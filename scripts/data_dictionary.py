"""Prints docs/tables.md."""

from doxtrend.pipeline.text.escaping import markdown_table
from doxtrend.pipeline.warehouse.models import description_of_macro
from doxtrend.pipeline.warehouse.schema import MACROS, TABLES

_INTRODUCTION = """\
# Tables

<!-- Generated from the declarations of the steps by `make docs`. -->

```sh
doxtrend sql "select release, path, score from hotspot_headers where rank = 1"
```

Every table starts with `project` and `release`, both text. Sort releases by `releases.ordinal`.
A unit is a translation unit. What the input cannot tell is NULL. Costs are in `releases.cost_unit`.
[Metrics](metrics.md) defines the figures, and the [cookbook](cookbook.md) has queries.
"""


def data_dictionary() -> str:
    parts = [_INTRODUCTION]
    for table in TABLES.values():
        key = ", ".join(f"`{name}`" for name in table.key)
        columns = [(f"`{c.name}`", c.type, c.description) for c in table.columns[2:]]
        described = markdown_table(("column", "type", "description"), columns)
        parts.append(f"## {table.name}\n\n{table.description} Key: {key}.\n\n{described}\n")
    macros = (
        "- `{}`:{}\n".format(*text.split(":", 1)) for text in map(description_of_macro, MACROS)
    )
    parts.append("## Macros\n\nUse each in place of a table.\n\n" + "".join(macros))
    return "\n".join(parts)


if __name__ == "__main__":
    print(data_dictionary(), end="")
