"""Remembering which releases are older than each rule, so that a team can turn one on today.

The violations in those releases are listed, and fail no night. The newest release is not among
them, since its violations are as new as the rule.
"""

import json

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import Settings
from doxtrend.pipeline.store.migrations import FORMAT_VERSION
from doxtrend.pipeline.store.releases import Inventory, Store
from doxtrend.pipeline.store.selection import Selection
from doxtrend.pipeline.system.disk import write_atomically


def note_rules(home: Home, settings: Settings, selection: Selection, inventory: Inventory) -> None:
    store, noted = Store(home), {}
    for name, project in settings.projects.items():
        stored = list(selection.projects[name].releases) if name in selection.projects else []
        # An older doxtrend has judged its releases by these rules already.
        judged = project.budgets.bans if store.version != FORMAT_VERSION else ()
        known = {rule: list[str]() for rule in judged} | inventory.older_than_rules.get(name, {})
        rules = [*project.budgets.bans, *(["layers"] if project.architecture.layers else [])]
        if rules:
            noted[name] = {rule: known.get(rule, stored[:-1]) for rule in rules}
    if noted != inventory.older_than_rules:
        write_atomically(store.rules, json.dumps(noted).encode())
        inventory.older_than_rules = noted
