// Cycles, and the dependencies between directories.
import { fileLink, linkTo } from "./address.js";
import { element, fill, folded, hint, scrolling } from "./dom.js";
import { counted, whole } from "./format.js";
import { includeTable, named } from "./table.js";

const MOST_CYCLES = 50;
const MOST_FILES_NAMED = 30;

/** Its files and includes. @param {Release} release @param {number} cycle */
export function cycleView(release, cycle) {
  const nodes = release.files.flatMap((file, node) => (file.cycle_id === cycle ? [node] : []));
  const inside = nodes
    .flatMap((node) => release.from[node])
    .filter((edge) => release.files[edge.included]?.cycle_id === cycle);
  const links = nodes
    .slice(0, MOST_FILES_NAMED)
    .flatMap((node, at) => [at > 0 && ", ", fileLink(release.names[node])]);
  const rest = nodes.length - MOST_FILES_NAMED;
  return element(
    "div",
    {},
    element(
      "p",
      {},
      release.files[nodes[0]].is_cycle_new && element("span", { class: "badge" }, "new"),
      " ",
      ...links,
      rest > 0 && ` and ${whole(rest)} more`,
    ),
    includeTable(`The includes of cycle ${cycle}`, named(release, inside), release.facts.cost_unit),
  );
}

/** @param {Release} release */
export function showCycles(release) {
  const { cycles, coverage } = release.facts;
  if (!cycles)
    return fill(
      "cycles",
      hint(cycles == null ? "Unknown." : coverage < 1 ? "None is known." : "None."),
    );
  const views = Array.from({ length: Math.min(cycles, MOST_CYCLES) }, (_, at) =>
    cycleView(release, at + 1),
  );
  const rest = views.slice(3);
  fill(
    "cycles",
    ...views.slice(0, 3),
    rest.length > 0 && folded(counted(rest.length, "more cycle"), ...rest),
    cycles > MOST_CYCLES &&
      hint(
        `Left out: ${counted(cycles - MOST_CYCLES, "cycle")}. The page of each file shows its own.`,
      ),
  );
}

/** @param {Release} release @param {string} name */
const labelOf = ({ directories }, name) =>
  (name === "." ? "top folder" : name) + (directories.merged.includes(name) ? " +" : "");

/** @param {Release} release */
export function showDirectories(release) {
  const { names, includes } = release.directories;
  if (names.length < 2) return fill("directories", hint("No known include leaves its directory."));
  const most = Math.log1p(Math.max(...includes.flat()));
  /** @param {number} from @param {number} to */
  function cell(from, to) {
    const count = includes[from][to];
    if (!count) return element("td");
    const words = `${counted(count, "include")} from ${labelOf(release, names[from])} to ${labelOf(release, names[to])}`;
    const kind = from === to ? "same" : includes[to][from] ? "changed" : "depends";
    const made = element(
      "a",
      {
        ...linkTo({ from: names[from], to: names[to], file: "" }),
        title: words,
        "aria-label": words,
        class: kind,
      },
      whole(count),
    );
    made.style.setProperty("--heat", `${Math.round((100 * Math.log1p(count)) / most)}%`);
    return element("td", {}, made);
  }
  const titles = names.map((name, at) =>
    element("th", { scope: "col", title: labelOf(release, name) }, String(at + 1)),
  );
  const rows = names.map((name, from) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, `${from + 1}. ${labelOf(release, name)}`),
      ...names.map((_, to) => cell(from, to)),
    ),
  );
  const head = element(
    "thead",
    {},
    element("tr", {}, element("th", { scope: "col" }, "From"), ...titles),
  );
  fill(
    "directories",
    scrolling(
      "Includes between directories",
      element("table", { class: "grid matrix" }, head, element("tbody", {}, ...rows)),
    ),
  );
}

/** The includes that one cell counts. @param {Release} release @param {View} view */
export function directoryPage(release, { from, to }) {
  const { names, shown_as: shownAs } = release.directories;
  const places = new Map(shownAs);
  const shown = release.files.map(
    ({ path }) => names[places.get(path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".") ?? -1],
  );
  const edges = release.edges.filter(
    (edge) => shown[edge.includer] === from && shown[edge.included] === to,
  );
  const title = `From ${labelOf(release, from)} to ${labelOf(release, to)}`;
  const summary = hint(`${counted(edges.length, "include")} in ${release.facts.release}.`);
  return {
    title,
    body: [summary, includeTable(title, named(release, edges), release.facts.cost_unit)],
  };
}
