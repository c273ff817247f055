// Why the chosen release differs from another, as `doxtrend diff` tells it.
import { fileLink, go } from "./address.js";
import { index, loadDiff } from "./data.js";
import { element, fill, folded, hint, notice } from "./dom.js";
import { bytes, shortName, signed, signedBytes, signedPercent, whole } from "./format.js";
import { figures, includeTable, paths, table } from "./table.js";

/** @type {Record<string, string>} */
const PARTS = {
  file_growth: "Files grew or shrank",
  new_units: "New units",
  removed_units: "Removed units",
  include_changes: "Includes came or went",
};

/** @param {Release} release @param {string} asked */
export async function changeOf({ facts }, asked) {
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
    : [hint("This is the first release.")];
  return () => fill("change", others.length > 0 && element("p", {}, picker), ...body);
}

/** @param {Diff} diff @returns {Child[]} */
function explain(diff) {
  const notes = diff.notes.map(notice);
  if (diff.change == null)
    return [hint(`The change from ${diff.old} to ${diff.new} is unknown.`), ...notes];
  const hasBytes = diff.bytes_change != null;
  const [old, now] = hasBytes
    ? [diff.old_build_bytes, diff.new_build_bytes]
    : [diff.old_build_cost, diff.new_build_cost];
  const amount = (/** @type {Figure} */ value) =>
    hasBytes ? bytes(value) : `${whole(value)} ${diff.cost_unit}`;
  const share = old && now != null ? ` (${signedPercent(now / old - 1)})` : "";
  /** @param {string} title @param {keyof Diff & string} name @param {number} shown */
  const titled = (title, name, shown) =>
    `${title}: ${diff.counts[name] > shown ? `the costliest ${shown} of ` : ""}${whole(diff.counts[name])}`;
  /** @param {string} title @param {"added_includes" | "removed_includes" | "added_externals" | "removed_externals"} name */
  function includes(title, name) {
    const edges = diff[name];
    const [heading, listed] = [
      titled(title, name, edges.length),
      includeTable(title, edges, diff.cost_unit),
    ];
    if (!edges.length) return [];
    return name.startsWith("added")
      ? [element("h3", {}, heading), listed]
      : [folded(heading, listed)];
  }
  const cycles = diff.new_cycles.map(({ files, added_includes: [closing] }) =>
    element(
      "p",
      { class: "notice" },
      "A new cycle of ",
      files.map(shortName).join(", "),
      ", closed in ",
      fileLink(closing.includer),
      ".",
    ),
  );
  const grown = table("Files that grew", diff.grown_files, [
    paths("File", (file) => file.path),
    figures("Units", (file) => file.units),
    figures("Adds to the build", (file) => file.change, amount),
  ]);
  return [
    element(
      "p",
      { class: "headline" },
      `From ${diff.old} to ${diff.new}: ${amount(old)} to ${amount(now)}${share}`,
    ),
    table("The parts of the change", Object.keys(PARTS), [
      { title: "Part", cell: (part) => PARTS[part] },
      figures("Bytes", (part) => diff.bytes_parts[part], signedBytes),
      figures(`Cost (${diff.cost_unit})`, (part) => diff.parts[part], signed),
    ]),
    ...cycles,
    ...includes("Added includes", "added_includes"),
    ...includes("Added externals", "added_externals"),
    ...includes("Removed includes", "removed_includes"),
    ...includes("Removed externals", "removed_externals"),
    diff.grown_files.length > 0 &&
      folded(titled("Files that grew", "grown_files", diff.grown_files.length), grown),
    ...notes,
  ];
}
