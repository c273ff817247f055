// The page of one file or external.
import { fileLink, linkTo, releaseLink } from "./address.js";
import { splitTable } from "./advice.js";
import { chainFrom, chainToFile, neighbourhood } from "./chains.js";
import { chart, scopeChanges } from "./chart.js";
import { cutList } from "./cuts.js";
import { cycleView } from "./cycles.js";
import { factsOf, histories, idOfPath, index } from "./data.js";
import { element, folded, hint } from "./dom.js";
import { bounded, bytes, describeChange, includedName, inUnit, percent, whole } from "./format.js";
import { ABOUT_SAVINGS, includeTable, named } from "./includes.js";
import { summary } from "./summary.js";
import { figures, paths, table } from "./table.js";

/** @param {string} title */
const heading = (title) => element("h3", {}, title);

/** @param {string} release @param {(value: Figure) => string} format */
const least = (release, format) =>
  bounded(/** @type {ReleaseFacts} */ (factsOf.get(release)), format);

/** A path of another release leads to the same file here. @param {Release} release @param {string} name */
export function nodeOf(release, name) {
  const id = idOfPath.get(name);
  const path = histories
    .find((one) => one.release === release.facts.release)
    ?.files.get(id ?? "")?.path;
  return release.nodes.get(name) ?? release.nodes.get(path ?? `<${name}>`);
}

/** @param {Release} release @param {View} view @returns {{title: string, body: Child[]}} */
export function filePage(release, view) {
  const node = nodeOf(release, view.file);
  if (node == null) return { title: view.file, body: elsewhere(release, view.file) };
  const { facts } = release;
  const [title, file] = [release.names[node], release.files[node]];
  const cuts = release.cuts.filter((cut) => cut.includer === title || includedName(cut) === title);
  const splits = release.splits.filter((one) => one.path === title || includedName(one) === title);
  const [into, from] = [release.into[node], release.from[node]];
  const includers =
    facts.coverage === 1
      ? whole(into.length)
      : into.length
        ? `at least ${whole(into.length)}`
        : "unknown";
  const includes = file?.are_includes_known
    ? whole(from.length)
    : from.length
      ? `at least ${whole(from.length)}`
      : "unknown";
  /** @type {Child[]} */
  const body = [
    ...summary(release, node),
    file?.component &&
      hint(`Component: ${file.component}.`, file.owner && ` Owner: ${file.owner}.`),
    neighbourhood(release, node),
    ...(cuts.length ? [heading("Cuts"), cutList(release, cuts)] : []),
    ...(splits.length ? [heading("Splits"), splitTable(splits)] : []),
    heading("History"),
    ...(file ? fileHistory(file, facts) : externalHistory(title)),
    ...scopeChanges(index.opened),
    ...companions(release, title),
    heading("How a unit reaches it"),
    chainToFile(release, node, view.unit),
    ...(file?.deepest_next == null
      ? []
      : [
          heading("Its deepest chain"),
          chainFrom(release, node, (at) => release.files[at].deepest_next),
        ]),
    ...(file?.cycle_id ? [heading("Its cycle"), cycleView(release, file.cycle_id, node)] : []),
    heading(`Included by: ${includers}`),
    into.length + from.length > 0 && hint(ABOUT_SAVINGS),
    includeTable("Its includers", named(release, into), facts.cost_unit, {
      empty: facts.coverage === 1 ? "No file." : "None is known.",
      without: "Include",
    }),
    file && heading(`Includes: ${includes}`),
    file &&
      includeTable("Its includes", named(release, from), facts.cost_unit, {
        empty: file.are_includes_known ? "Nothing." : "None is known.",
        without: "In",
      }),
  ];
  return { title, body };
}

/** @param {Release} release @param {string} path */
function companions(release, path) {
  const own = release.companions.filter((one) => one.path === path);
  if (!own.length) return [];
  return [
    heading("What changes with it"),
    table("What changes with it", own, [
      paths("File", (one) => one.other_path),
      figures("Recent commits together", (one) => one.commits),
      figures("Share of its commits", (one) => one.share, percent),
      { title: "One includes the other", cell: (one) => (one.is_included ? "yes" : "no") },
    ]),
  ];
}

/** @param {ProjectFile} file @param {ReleaseFacts} facts */
function fileHistory(file, facts) {
  const steps = histories.map(({ release, files }) => ({ release, step: files.get(file.file_id) }));
  const inBytes = file.is_header ? "rebuild_bytes" : "expanded_bytes";
  const inCost = file.is_header ? "rebuild_cost" : "expanded_lines";
  const hasBytes = file[inBytes] != null;
  const unit = file.is_header ? facts.cost_unit : "lines";
  const label = `${file.is_header ? "What a change rebuilds" : "Its size with all that it includes"}, in ${hasBytes ? "bytes" : unit}`;
  const points = steps.map(({ release, step }) => {
    const isComparable = hasBytes || factsOf.get(release)?.cost_unit === facts.cost_unit;
    return {
      release,
      value: isComparable ? (step?.[hasBytes ? inBytes : inCost] ?? null) : null,
      isHollow: factsOf.get(release)?.coverage !== 1,
      isHot: Boolean(step?.is_changed),
    };
  });
  const known = steps.flatMap(({ release, step }) => (step ? [{ release, ...step }] : []));
  const earlier = [...new Set(known.map((step) => step.path))].filter((path) => path !== file.path);
  return [
    hint(
      `${label}. An orange point is a release that changed it.`,
      points.some((point) => point.isHollow) && " A hollow one is a lower bound.",
      earlier.length > 0 && ` Other paths: ${earlier.join(", ")}.`,
    ),
    chart(label, points, inUnit(hasBytes ? "bytes" : unit)),
    folded(
      "As a table",
      table(
        "Its history",
        known.toReversed(),
        [
          { title: "Release", cell: (step) => releaseLink(step.release), isName: true },
          { title: "Path", cell: (step) => step.path },
          { title: "Change", cell: describeChange },
          {
            title: "Bytes",
            cell: (step) => least(step.release, bytes)(step[inBytes]),
            isNumber: true,
          },
          {
            title: "Cost",
            cell: (step) =>
              step[inCost] == null
                ? "unknown"
                : `${least(step.release, whole)(step[inCost])} ${file.is_header ? factsOf.get(step.release)?.cost_unit : unit}`,
            isNumber: true,
          },
        ],
        { page: 20 },
      ),
    ),
  ];
}

/** @param {string} name */
function externalHistory(name) {
  const steps = histories.flatMap(({ release, externals }) => [
    { release, step: externals.get(name) },
  ]);
  const label = "The units that reach it";
  // Where a release is fully known and lacks it, no unit reaches it.
  const points = steps.map(({ release, step }) => ({
    release,
    value: step ? step.units : factsOf.get(release)?.coverage === 1 ? 0 : null,
  }));
  return [
    hint(`${label}.`),
    chart(label, points, whole),
    folded(
      "As a table",
      table(
        "Its history",
        steps.filter(({ step }) => step).toReversed(),
        [
          { title: "Release", cell: ({ release }) => releaseLink(release), isName: true },
          {
            title: "Units",
            cell: ({ release, step }) => least(release, whole)(step?.units ?? null),
            isNumber: true,
          },
          figures("Alone brings", ({ step }) => step?.added_bytes ?? null, bytes),
        ],
        { page: 20 },
      ),
    ),
  ];
}

/** @param {Release} release @param {string} name */
function elsewhere({ facts }, name) {
  const id = idOfPath.get(name) ?? "";
  const last = histories.findLast(({ files, externals }) => files.has(id) || externals.has(name));
  const path = last?.files.get(id)?.path ?? name;
  const link =
    last &&
    element(
      "a",
      linkTo({ release: last.release, file: path, against: "" }),
      `Open it in ${last.release}`,
    );
  return [
    element(
      "p",
      {},
      `${facts.release} has no such file. `,
      link,
      last && path !== name && fileLink(path),
    ),
  ];
}
