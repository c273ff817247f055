// The dependencies between directories.
import { linkTo } from "./address.js";
import { breakable, element, fill, hint, scrolling } from "./dom.js";
import { counted, directoryOf, whole } from "./format.js";
import { includeTable, named } from "./includes.js";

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
  const titles = names.map((name) =>
    element("th", { scope: "col", class: "upright" }, element("span", {}, labelOf(release, name))),
  );
  const rows = names.map((name, from) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, ...breakable(labelOf(release, name))),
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
  const shown = release.files.map(({ path }) => names[places.get(directoryOf(path)) ?? -1]);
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
