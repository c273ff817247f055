// The figures of one file or external, and why they differ.
import { histories, historyOf } from "./data.js";
import { element, tile } from "./dom.js";
import { bounded, bytes, counted, inUnit, percent, seconds, whole } from "./format.js";

/** @param {Release} release @param {number} node @returns {Child[]} */
export function summary({ files, externals, facts }, node) {
  const [file, external] = [files[node], externals[node - files.length]];
  const tiles = file ? fileTiles(file, facts) : externalTiles(external, facts);
  const words = file ? file.is_header && aboutHeader(file) : aboutExternal(external);
  return [
    element("div", { class: "figures" }, ...tiles),
    words && element("p", { class: "about" }, words),
  ];
}

/** @param {ProjectFile} file @param {ReleaseFacts} facts */
function fileTiles(file, facts) {
  const below = file.is_exact ? { ...facts, coverage: 1 } : facts;
  const own = [
    tile("With all that it includes", bounded(below, bytes)(file.expanded_bytes)),
    tile("Its own lines", whole(file.lines)),
    tile("Longest chain below it", bounded(below, whole)(file.depth)),
  ];
  if (!file.is_header) return own;
  const [rebuilt, unit] =
    file.rebuild_bytes == null
      ? [file.rebuild_cost, facts.cost_unit]
      : [file.rebuild_bytes, "bytes"];
  return [
    tile("Units that reach it", bounded(facts, whole)(file.units)),
    tile("A change rebuilds", bounded(facts, inUnit(unit))(rebuilt)),
    file.rebuild_seconds != null && tile("That takes", seconds(file.rebuild_seconds)),
    tile("It alone brings", bytes(file.added_bytes)),
    tile("Change rate", percent(file.change_rate), aboutRate(file, facts)),
    ...own,
  ];
}

/** The rate is weighted, so the plain count stands below it. @param {ProjectFile} file @param {ReleaseFacts} facts */
function aboutRate(file, facts) {
  if (file.rate_of === "commits")
    return element("span", {}, "Its share of the commits. Recent ones weigh more.");
  const own = new Set(historyOf(facts).map((one) => one.release));
  const steps = histories
    .filter((one) => own.has(one.release))
    .map(({ files }) => files.get(file.file_id))
    .filter((step) => step?.is_changed != null && step.status !== "added");
  const changes = steps.filter((step) => step?.is_changed).length;
  const words = `It changed in ${whole(changes)} of ${counted(steps.length, "release")}. Recent ones weigh more.`;
  return steps.length > 0 && element("span", {}, words);
}

/** @param {ExternalHeader} external @param {ReleaseFacts} facts */
const externalTiles = (external, facts) => [
  tile("Units that reach it", bounded(facts, whole)(external.units)),
  tile("Its size", bytes(external.bytes)),
  tile("It alone brings", bytes(external.added_bytes)),
];

/** @param {ProjectFile} file */
function aboutHeader({
  code_bytes: own,
  expanded_bytes: size,
  units,
  added_bytes: alone,
  rebuild_bytes: rebuilt,
}) {
  if (own == null || size == null || !units) return null;
  return (
    `Its own code is ${bytes(own)}, and ${bytes(size)} with all that it includes.` +
    inTotal(size, units, alone, "were empty", "its includes") +
    ` A change to it rebuilds each of these units whole, which is ${bytes(rebuilt)}.`
  );
}

/** @param {ExternalHeader} external */
function aboutExternal({ bytes: size, units, added_bytes: alone }) {
  if (size == null || !units) return null;
  return (
    `Its size is the ${bytes(size)} that a compiler reads for it once, with the system headers below it.` +
    inTotal(size, units, alone, "were gone", "those system headers")
  );
}

/** @param {number} size @param {number} units @param {Figure} alone @param {string} gone @param {string} below */
function inTotal(size, units, alone, gone, below) {
  const total = ` Over ${counted(units, "unit")}, that is ${bytes(size * units)} in total.`;
  if (alone == null) return total;
  if (alone >= size * units)
    return `${total} Nothing else brings any of that, so it alone brings all.`;
  return `${total} It alone brings less: the build would save ${bytes(alone)} if it ${gone}, since the units also get some of ${below} by other routes.`;
}
