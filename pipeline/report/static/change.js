// Why the chosen release differs from another, as `doxtrend diff` tells it.
import { fileLink, go, linkTo } from "./address.js";
import { command } from "./commands.js";
import { factsOf, index, loadDiff } from "./data.js";
import { element, fill, folded, hint, notice } from "./dom.js";
import { findingNotices } from "./findings.js";
import {
  bytes,
  distinctName,
  includedName,
  shortName,
  signed,
  signedBytes,
  signedPercent,
  whole,
} from "./format.js";
import { ABOUT_SAVINGS, commitLink, includeTable } from "./includes.js";
import { figures, paths, table } from "./table.js";

/** @type {Record<string, string>} */
const PARTS = {
  file_growth: "Files grew or shrank",
  new_units: "New units",
  removed_units: "Removed units",
  include_changes: "Includes came or went",
};

/** @type {Column<Committed>} */
const COMMIT = { title: "Commit", cell: (row) => row.commit && commitLink(row) };

/** @type {Column<{commits: Committed[]}>} */
const LAST_COMMITS = {
  title: "Last commits",
  cell: ({ commits }) =>
    element("div", {}, ...commits.map((commit) => element("div", {}, commitLink(commit)))),
};

/** The report has only the change of this release, and not the release. @param {ReleaseFacts} older @param {ReleaseFacts} shown */
async function olderChange(older, shown) {
  const body = explain(await loadDiff(older.previous_release ?? "", older.release));
  const back = element("a", linkTo({ step: "" }), `Show why ${shown.release} changed`);
  const words = hint(`The rest of the page is about ${shown.release}. `, back);
  return () => fill("change", words, ...findingNotices(older), ...body);
}

/** @param {Release} release @param {View} view */
export async function changeOf({ facts }, { against: asked, step }) {
  const older = index.older_steps.includes(step) && factsOf.get(step);
  if (older) return olderChange(older, facts);
  const others = index.compared.filter((name) => name !== facts.release);
  const other = others.includes(asked) ? asked : facts.previous_release;
  const options = others.map((name) =>
    element("option", { value: name, selected: name === other }, name),
  );
  const choose = (/** @type {Event} */ event) =>
    go({ against: /** @type {HTMLSelectElement} */ (event.target).value });
  const none = !other && element("option", { value: "" }, "choose a release");
  const picker = element(
    "label",
    {},
    "Compare with ",
    element("select", { id: "against", change: choose }, none, ...options.toReversed()),
  );
  const pair = index.compared.filter((name) => name === other || name === facts.release);
  const body = other
    ? explain(await loadDiff(pair[0], pair[1]))
    : [hint("This release has no predecessor.")];
  const broken = other === facts.previous_release ? findingNotices(facts) : [];
  return () => fill("change", others.length > 0 && element("p", {}, picker), ...broken, ...body);
}

/** @param {Diff} diff @returns {Child[]} */
function explain(diff) {
  const notes = diff.notes.map(notice);
  if (diff.old_build_cost == null)
    return [hint(`The change from ${diff.old} to ${diff.new} is unknown.`), ...notes];
  const isBound = diff.is_lower_bound;
  const hasBytes = diff.old_build_bytes != null;
  const [old, now] = hasBytes
    ? [diff.old_build_bytes, diff.new_build_bytes]
    : [diff.old_build_cost, diff.new_build_cost];
  const amount = (/** @type {Figure} */ value) =>
    hasBytes ? bytes(value) : `${whole(value)} ${diff.cost_unit}`;
  const isPartial = hasBytes && diff.lacks_many_weights;
  const share =
    old && now != null && !isPartial && !isBound ? ` (${signedPercent(now / old - 1)})` : "";
  /** @param {string} title @param {List} name @param {HTMLElement} listed @returns {Child[]} */
  function list(title, name, listed) {
    const [count, shown] = [diff.counts[name], diff[name].length];
    if (!count) return [];
    const heading = `${title}: ${count > shown ? `the costliest ${whole(shown)} of ` : ""}${whole(count)}`;
    const rest = count > shown && [
      hint("This command lists them all."),
      command("diff", diff.old, diff.new, "--limit", String(count)),
    ];
    const body = [listed, ...(rest || [])];
    return name.startsWith("added")
      ? [element("h3", {}, heading), ...body]
      : [folded(heading, ...body)];
  }
  /** @param {string} title @param {Exclude<List, "added_units" | "grown_files">} name */
  const includes = (title, name) =>
    list(title, name, includeTable(title, diff[name], diff.cost_unit));
  const cycles = diff.new_cycles.map(({ files, added_includes: [closing] }) =>
    element(
      "p",
      { class: "notice" },
      "A new cycle of ",
      files
        .map((path) =>
          distinctName(
            path,
            files.filter((other) => other !== path),
          ),
        )
        .join(", "),
      ". It closed when ",
      fileLink(closing.includer),
      ` came to include ${shortName(includedName(closing))}.`,
      closing.commit && commitLink(closing),
    ),
  );
  const grown = table("Files that grew", diff.grown_files, [
    paths("File", (file) => file.path),
    figures("Adds to the build", (file) => file.change, amount),
    figures("Units", (file) => file.units),
    ...(diff.grown_files.some((file) => file.commits.length) ? [LAST_COMMITS] : []),
  ]);
  const newUnits = table("New units", diff.added_units, [
    paths("Unit", (unit) => unit.path),
    figures("Adds to the build", (unit) => unit.change, amount),
    ...(diff.added_units.some((unit) => unit.commit) ? [COMMIT] : []),
  ]);
  return [
    element(
      "p",
      { class: "headline" },
      `From ${diff.old} to ${diff.new}: ${amount(old)} to ${amount(now)}${share}`,
      isBound && ", as far as is known",
    ),
    diff.change != null &&
      table("The parts of the change", Object.keys(PARTS), [
        { title: "Part", cell: (part) => PARTS[part], isName: true },
        figures("Bytes", (part) => diff.bytes_parts[part], signedBytes),
        figures(`Cost (${diff.cost_unit})`, (part) => diff.parts[part], signed),
      ]),
    ...cycles,
    ...list("New units", "added_units", newUnits),
    ...includes("Added includes", "added_includes"),
    ...includes("Added externals", "added_externals"),
    ...includes("Removed includes", "removed_includes"),
    ...includes("Removed externals", "removed_externals"),
    ...includes("Newly taken, though both have the line under an #if", "newly_taken_includes"),
    ...includes(
      "No longer taken, though both have the line under an #if",
      "newly_skipped_includes",
    ),
    ...list("Files that grew", "grown_files", grown),
    hint(ABOUT_SAVINGS),
    ...notes,
  ];
}
