// The hotspots, which release rebuilt them, and the table of all headers.
import { fileLink, linkTo, releaseLink, viewOfRelease } from "./address.js";
import { scopeChanges } from "./chart.js";
import { factsOf, histories, index } from "./data.js";
import { byId, element, fill, hint, scrolling } from "./dom.js";
import { bounded, bytes, compact, describeChange, percent, shortName, whole } from "./format.js";
import { figures, paths, prose, table } from "./table.js";

const UNRANKED = "Headers cannot be ranked: the documentation says nothing about includes.";

/** @param {Release} release @param {string} path */
const fileAt = (release, path) => release.files[release.nodes.get(path) ?? -1];

/** @param {string} step */
const aboutScore = (step) =>
  `Headers that change often and rebuild much. The score is what a typical ${step} rebuilds because` +
  ` of one: its change rate, in which recent ${step}s weigh more, times the size of the units that` +
  " reach it. The trend is rising or falling where the score has moved by over a tenth since the" +
  " release before.";

/** @param {Release} release */
export function showHotspots(release) {
  const { hotspots, facts } = release;
  const isRanked = hotspots.some((header) => header.score != null);
  /** @type {Column<Hotspot>[]} */
  const columns = [
    figures("Rank", (one) => one.rank),
    paths("Header", (one) => one.path),
    figures(`Score (${facts.cost_unit})`, (one) => one.score, bounded(facts, whole)),
    figures("Rebuilds", (one) => fileAt(release, one.path).rebuild_bytes, bounded(facts, bytes)),
    {
      title: "Trend",
      cell: ({ trend }) =>
        trend && element("span", { class: trend === "rising" && "worse" }, trend),
    },
    prose("Why", (one) => one.reason),
  ];
  if (hotspots.some((one) => one.owner)) columns.push({ title: "Owner", cell: (one) => one.owner });
  fill(
    "hotspots",
    hint(aboutScore(hotspots[0]?.rate_of === "commits" ? "commit" : "release")),
    hotspots.length > 0 &&
      !isRanked &&
      hint("Nothing is known of changes yet, so these are in order of what a change rebuilds."),
    table("Hotspots", hotspots, columns, {
      empty: facts.build_cost == null ? UNRANKED : "There is no header.",
    }),
  );
}

/** @param {Release} release */
export function showHeat(release) {
  const top = release.hotspots.map((header) => fileAt(release, header.path));
  if (histories.length < 2 || !top.length)
    return fill("heat", hint("This needs ranked headers in two releases."));
  const hasBytes = release.facts.build_bytes != null;
  /** @param {FileStep | undefined} step @param {string} name */
  function costOf(step, name) {
    const isSameUnit = factsOf.get(name)?.cost_unit === release.facts.cost_unit;
    return (hasBytes ? step?.rebuild_bytes : isSameUnit ? step?.rebuild_cost : null) ?? null;
  }
  const most = Math.max(
    1,
    ...top.flatMap((file) =>
      histories.map((one) => costOf(one.files.get(file.file_id), one.release) ?? 0),
    ),
  );

  /** @param {FileStep | undefined} step @param {string} name */
  function cell(step, name) {
    const scope = factsOf.get(name)?.scope_change && "scope";
    if (!step) return element("td", { class: scope });
    const cost = costOf(step, name);
    const amount = cost == null ? "?" : hasBytes ? bytes(cost) : compact(cost);
    const rebuilt =
      cost == null
        ? "an unknown amount"
        : `${amount}${hasBytes ? "" : ` ${release.facts.cost_unit}`}`;
    const words = `${step.path} in ${name}: ${describeChange(step)}${step.is_changed ? `, rebuilding ${rebuilt}` : ""}`;
    const kind =
      step.is_changed == null
        ? "unknown"
        : !step.is_changed
          ? "same"
          : step.is_code_changed === false
            ? "comments"
            : "changed";
    const link = {
      ...linkTo(viewOfRelease(name)),
      title: words,
      "aria-label": words,
      tabindex: -1,
      class: kind,
    };
    const made = element("a", link, step.is_changed && amount);
    made.style.setProperty("--heat", `${Math.round((100 * (cost ?? 0)) / most)}%`);
    return element("td", { class: scope }, made);
  }

  const titles = histories.map(({ release: name }) =>
    element(
      "th",
      { scope: "col", "aria-current": name === release.facts.release && "true" },
      releaseLink(name),
    ),
  );
  const rows = top.map((file) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, fileLink(file.path, shortName(file.path))),
      ...histories.map((one) => cell(one.files.get(file.file_id), one.release)),
    ),
  );
  const head = element(
    "thead",
    {},
    element("tr", {}, element("th", { scope: "col" }, "Header"), ...titles),
  );
  const grid = element("table", { class: "grid" }, head, element("tbody", {}, ...rows));
  const box = scrolling("Changes by release", grid);
  const scrolled = byId("heat").querySelector(".scroll")?.scrollLeft ?? 0;
  fill("heat", box, ...scopeChanges(index.opened));
  box.scrollLeft = scrolled;
  const reveal = () => revealColumn(box, titles[index.opened.indexOf(release.facts.release)]);
  reveal();
  new ResizeObserver(reveal).observe(box);
}

/** The grid moves only if the column is out of view. @param {HTMLElement} box @param {HTMLElement} title */
function revealColumn(box, title) {
  const column = title.getBoundingClientRect();
  const left = box.querySelector("th")?.getBoundingClientRect().right ?? 0;
  const { right } = box.getBoundingClientRect();
  const middle = (column.left + column.right) / 2;
  if (middle < left || middle > right) box.scrollLeft += middle - (left + right) / 2;
}

/** @param {Release} release */
export function showHeaders({ files, facts }) {
  const isRanked = facts.build_cost != null;
  const headers = files
    .filter((file) => file.is_header)
    .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  fill(
    "headers",
    table(
      "All headers",
      headers,
      [
        figures("Rank", (file) => (isRanked ? file.rank : null)),
        paths("Header", (file) => file.path),
        figures("Change rate", (file) => file.change_rate, percent),
        figures("Chance", (file) => file.change_chance, percent),
        figures("Units", (file) => file.units, bounded(facts, whole)),
        figures("Rebuilds", (file) => file.rebuild_bytes, bounded(facts, bytes)),
        figures(
          `Rebuilds (${facts.cost_unit})`,
          (file) => file.rebuild_cost,
          bounded(facts, whole),
        ),
        figures("Alone brings", (file) => file.added_bytes, bytes),
        figures("Lines", (file) => file.lines),
        figures("Depth", (file) => file.depth, bounded(facts, whole)),
      ],
      { page: 15 },
    ),
  );
}
