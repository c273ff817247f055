"""All that the planner and its rules know about a release."""

from doxtrend.pipeline.advice.ambiguity import Ambiguity
from doxtrend.pipeline.advice.live_graph import LiveGraph
from doxtrend.pipeline.advice.needs import Need, Needs
from doxtrend.pipeline.advice.project import Project
from doxtrend.pipeline.advice.standard_names import as_good_as
from doxtrend.pipeline.advice.traits import Traits


class Facts:
    def __init__(self, project: Project, is_c: list[bool]) -> None:
        graph = project.graph(project.includes)
        self.project, self.shown = project, project.shown
        self.graph, self.traits = LiveGraph(project, graph), Traits(project)
        self.needs = Needs(project, graph, is_c)
        self.ambiguity = Ambiguity(project, graph, self.needs)

    def is_same(self, provider: int, node: int) -> bool:
        """<cstdio> is the same as <stdio.h>."""
        if provider == node or min(provider, node) < self.project.files:
            return provider == node
        wanted, given = self.project.labels[provider], self.project.labels[node]
        return given in as_good_as(wanted) and given == f"c{wanted.removesuffix('.h')}"

    def can_declare(self, file: int, need: Need) -> bool:
        """Whether a forward declaration in this file would meet the need."""
        if not need.declaration or self.traits.is_source(file):
            return False
        forbidden = self.project.iwyu_pragmas.get((file, "no_forward_declare"), ())
        return all(name.rpartition("::")[2] != need.name for name in forbidden)
