"""Every reason not to cut an include. The first rule that objects gives the verdict.

Each rule is asked at one stage of planning a cut, in the order in which the rules are written. Its
docstring has an example that the tests run. There, the include marked `// stays` is the one that
the rule keeps, and a file below `installed/` belongs to a library.
"""

from doxtrend.pipeline.advice.cuts.rules import on_include, on_loss, on_repair
from doxtrend.pipeline.advice.cuts.rules.rule import Rule

_DEFINED = (one for module in (on_include, on_repair, on_loss) for one in vars(module).values())
RULES = list(dict.fromkeys(one for one in _DEFINED if isinstance(one, Rule)))
