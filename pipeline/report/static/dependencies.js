// The dependencies between components, as a matrix.
import { fileLink, linkTo } from "./address.js";
import { chart } from "./chart.js";
import { index } from "./data.js";
import { breakable, element, fill, folded, hint, notice, scrolling } from "./dom.js";
import { bounded, bytes, counted, whole } from "./format.js";
import { includeTable, named } from "./includes.js";
import { figures, table } from "./table.js";

/**
 * @param {string} label @param {string[]} titles
 * @param {(from: number, to: number) => Known<MatrixCell>} cellAt
 */
function matrix(label, titles, cellAt) {
  const cells = titles.map((_, from) => titles.map((_, to) => cellAt(from, to)));
  const most = Math.log1p(Math.max(...cells.flat().map((one) => one?.count ?? 0)));
  /** @param {number} from @param {number} to */
  function cell(from, to) {
    const one = cells[from][to];
    if (!one) return element("td", { class: from === to && "diagonal" });
    const words = `${counted(one.count, "include")} from ${titles[from]} to ${titles[to]}${one.remark ?? ""}`;
    const made = element(
      "a",
      { ...linkTo({ ...one.view, file: "" }), title: words, "aria-label": words, class: one.kind },
      `${one.mark ?? ""}${whole(one.count)}`,
    );
    made.style.setProperty("--heat", `${Math.round((100 * Math.log1p(one.count)) / most)}%`);
    return element("td", {}, made);
  }
  const columns = titles.map((title) =>
    element("th", { scope: "col", class: "upright" }, element("span", {}, title)),
  );
  const rows = titles.map((title, from) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, ...breakable(title)),
      ...titles.map((_, to) => cell(from, to)),
    ),
  );
  const corner = element("th", { scope: "col" }, "From");
  const head = element("thead", {}, element("tr", {}, corner, ...columns));
  return scrolling(
    label,
    element("table", { class: "grid matrix" }, head, element("tbody", {}, ...rows)),
  );
}

/** @param {Release} release */
export function showComponents(release) {
  const { components, component_dependencies: dependencies, facts } = release;
  const names = components.map((one) => one.component);
  const pairs = new Map(dependencies.map((d) => [`${d.from_component}\n${d.to_component}`, d]));
  /** @param {number} from @param {number} to */
  function cellAt(from, to) {
    const one = pairs.get(`${names[from]}\n${names[to]}`);
    if (!one) return null;
    const cycle = components[from].cycle_id;
    const isInCycle = cycle != null && cycle === components[to].cycle_id;
    const remarks = [
      one.is_violation && ", which breaks a rule",
      isInCycle && (one.breaks_cycle ? ", to be removed to end a cycle" : ", in a cycle"),
    ];
    return {
      count: one.includes,
      kind: `${isInCycle ? "changed" : "depends"} ${one.is_violation ? "violation" : ""}`,
      mark: (one.is_violation ? "!" : "") + (one.breaks_cycle ? "*" : ""),
      remark: remarks.filter(Boolean).join(""),
      view: { from: names[from], to: names[to] },
    };
  }
  /** @param {string} label @param {"violations" | "files_in_cycles"} name */
  function overTime(label, name) {
    const points = index.releases.map((one) => ({ release: one.release, value: one[name] }));
    if (points.filter((one) => one.value != null).length < 2) return null;
    return element("div", {}, element("h3", {}, label), chart(label, points, whole));
  }
  const violating = new Set(release.violations.map(([from, to]) => `${from}\n${to}`));
  const broken = release.edges.filter((edge) =>
    violating.has(`${release.names[edge.includer]}\n${release.names[edge.included]}`),
  );
  fill(
    "components",
    ...release.component_notes.map(notice),
    names.length > 1
      ? matrix("Includes between components", names, cellAt)
      : hint(
          "There are fewer than two components. The setting architecture.components names them.",
        ),
    folded(
      "The level, cost and churn of each component",
      table(
        "Components",
        components,
        [
          { title: "Component", cell: (one) => one.component, isName: true },
          figures("Level", (one) => one.level),
          figures("Files", (one) => one.files),
          figures("Changed", (one) => one.files_changed),
          figures("Its units read", (one) => one.build_bytes, bounded(facts, bytes)),
          figures("A change in it rebuilds", (one) => one.rebuild_bytes, bounded(facts, bytes)),
          { title: "Top hotspot", cell: (one) => one.top_hotspot && fileLink(one.top_hotspot) },
        ],
        { page: 30 },
      ),
    ),
    broken.length > 0 && element("h3", {}, `Violations in ${facts.release}`),
    broken.length > 0 && includeTable("Violations", named(release, broken), facts.cost_unit),
    element(
      "div",
      { class: "pair" },
      overTime("Includes that break a rule", "violations"),
      overTime("Files in include cycles", "files_in_cycles"),
    ),
  );
}

/** The includes that one cell counts. @param {Release} release @param {View} view */
export function dependencyPage(release, { from, to }) {
  const shown = release.files.map((file) => file.component);
  const edges = release.edges.filter(
    (edge) => shown[edge.includer] === from && shown[edge.included] === to,
  );
  const title = `From ${from} to ${to}`;
  const summary = hint(`${counted(edges.length, "include")} in ${release.facts.release}.`);
  return {
    title,
    body: [summary, includeTable(title, named(release, edges), release.facts.cost_unit)],
  };
}
