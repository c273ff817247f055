// The top of the page: the figures of the chosen release, and the trend.
import { changeLink, releaseLink, viewOfChange } from "./address.js";
import { chart, scopeChanges } from "./chart.js";
import { factsOf, historyOf, index } from "./data.js";
import { element, fill, folded, hint, notice, tile } from "./dom.js";
import { findingsByKind, kindsIn } from "./findings.js";
import {
  bounded,
  bytes,
  counted,
  inUnit,
  percent,
  seconds,
  signed,
  signedBytes,
  signedPercent,
  whole,
} from "./format.js";
import { figures, prose, table } from "./table.js";

const [LEAST_MARKED, MOST_MARKED] = [0.01, 3];

/** The trend is in bytes where the newest release has them. @param {ReleaseFacts} facts */
const unitOf = (facts) => (index.measure === "build_bytes" ? "bytes" : facts.cost_unit);

/** @param {ReleaseFacts} facts @param {string} unit */
const sizeOf = (facts, unit) => (unitOf(facts) === unit ? facts[index.measure] : null);

/** One sentence tells where the history up to this release has led. @param {Release} release */
export function showDirection({ facts, missing_weights: isPartial }) {
  const unit = unitOf(facts);
  const history = historyOf(facts);
  const [first, now] = [history.find((one) => sizeOf(one, unit)) ?? facts, sizeOf(facts, unit)];
  if (!now)
    return fill("direction", `The size of ${facts.release} is unknown, and so is its direction.`);
  if (first === facts)
    return fill(
      "direction",
      `Release ${facts.release} is the first with a known size, so there is no direction yet.`,
    );
  const [then, format] = [sizeOf(first, unit) ?? 1, inUnit(unit)];
  const steps = history.slice(history.indexOf(first) + 1);
  const caveats = [
    steps.some((one) => one.scope_change) && "the scope changed in between",
    steps.some((one) => one.settings_change) && "the settings changed in between",
  ].filter(Boolean);
  const ending = caveats.length ? `, though ${caveats.join(", and ")}.` : ".";
  if ([first, facts].some((one) => one.coverage < 1))
    return fill(
      "direction",
      `A full build read ${bounded(first, format)(then)} in ${first.release}, and reads`,
      ` ${bounded(facts, format)(now)} now. Some includes are unknown, and so is the direction`,
      ending,
    );
  if (isPartial && unit === "bytes")
    return fill(
      "direction",
      `Since ${first.release}, the known part of a full build has gone from`,
      ` ${format(then)} to ${format(now)}${ending}`,
    );
  const moved = (/** @type {number} */ ratio) =>
    ratio === 1
      ? "stayed the same"
      : `${ratio > 1 ? "grown" : "shrunk"} by ${percent(Math.abs(ratio - 1))}`;
  fill(
    "direction",
    `Since ${first.release}${first.date && !first.release.match(/^\d{4}-/) ? ` (${first.date})` : ""}, what a full build reads has`,
    ` ${moved(now / then)}, from ${format(then)} to ${format(now)}`,
    first.units !== facts.units &&
      `, and an average unit has ${moved(now / facts.units / (then / first.units))}`,
    ending,
  );
}

/** @param {Release} release */
export function showFigures({ facts, caveat, missing_weights: missingWeights }) {
  const before = factsOf.get(facts.previous_release ?? "");
  /**
   * @param {string} label
   * @param {"build_bytes" | "build_seconds" | "commit_bytes" | "build_cost" | "max_depth" | "cycles" | "files"} name
   * @param {(value: Figure) => string} format
   */
  function figure(label, name, format) {
    const [now, then] = [facts[name], before?.[name]];
    const isCost = name.startsWith("build") || name === "commit_bytes";
    const isBound = facts.is_change_unknown && !["files", "build_seconds"].includes(name);
    const isComparable =
      now != null && then != null && !isBound && (!isCost || before?.cost_unit === facts.cost_unit);
    const change = isComparable ? now - then : null;
    const isInBytes = name.endsWith("bytes");
    const hasShare = isCost && !(missingWeights && isInBytes);
    const inItsUnit = isInBytes ? signedBytes(change) : signed(change);
    const amount = hasShare && change && then ? signedPercent(change / then) : inItsUnit;
    const words =
      change == null ? "" : `${change ? `${amount} since` : "same as"} ${before?.release}`;
    const isTelling = !facts.scope_change && !facts.settings_change;
    const tone = change && name !== "files" && isTelling && (change > 0 ? "worse" : "better");
    return tile(label, format(now), element("span", { class: tone }, words));
  }
  fill(
    "figures",
    figure("A full build reads", "build_bytes", bounded(facts, bytes)),
    facts.build_seconds != null && figure("Its units compile in", "build_seconds", seconds),
    figure("Of the project's own code", "build_cost", bounded(facts, inUnit(facts.cost_unit))),
    facts.commit_bytes != null &&
      figure("The mean commit rebuilds", "commit_bytes", bounded(facts, bytes)),
    figure("Deepest chain", "max_depth", bounded(facts, whole)),
    figure("Include cycles", "cycles", bounded(facts, whole)),
    figure("Files", "files", whole),
  );
  fill(
    "caveat",
    facts.commit && hint(`${facts.release} is commit `, element("code", {}, facts.commit), "."),
    ...[missingWeights, caveat, facts.scope_change, facts.settings_change].map(notice),
  );
}

/** @param {Release} release */
export function showTrend({ facts }) {
  const { releases } = index;
  const rises = index.rises.filter(({ share }) => share > LEAST_MARKED).slice(0, MOST_MARKED);
  const risen = new Set(index.rises.map(({ release }) => release));
  const findings = findingsByKind();
  const unit = unitOf(facts);
  const marks = new Map(rises.map(({ release, share }) => [release, signedPercent(share)]));
  const points = releases.map((one) => ({
    release: one.release,
    value: sizeOf(one, unit),
    isHollow: !one.is_exact,
    isHot: marks.has(one.release),
    mark: marks.get(one.release),
    findings: kindsIn(one),
    view: risen.has(one.release) || one.budget_findings.length ? viewOfChange(one.release) : null,
  }));
  const gaps = points.filter((point) => point.value == null).map((point) => point.release);
  const depths = releases.map((one) => ({
    release: one.release,
    value: one.max_depth,
    isHollow: !one.is_exact,
  }));
  const listed = rises.flatMap(({ release }, at) => [
    at ? ", " : "Biggest rises: ",
    changeLink(release),
    ` (${marks.get(release)})`,
  ]);
  fill(
    "trend",
    hint(
      `In ${unit}: each unit, which is a file that the compiler is run on, with all that it includes.`,
      unit === "bytes" ? " System headers count too." : " Only the project's own files count.",
      " Click a release to open it, or a rise to see why it came.",
      ...findings.map(({ legend }) => legend),
      points.some((point) => point.isHollow) && " A hollow point is not exact.",
    ),
    chart(`What a full build reads, in ${unit}`, points, inUnit(unit)),
    rises.length > 0 && element("p", {}, ...listed),
    index.rises.length > rises.length &&
      folded(
        `All ${counted(index.rises.length, "rise")}, the biggest first`,
        element(
          "ul",
          { class: "releases" },
          ...index.rises.map(({ release, share }) =>
            element("li", {}, changeLink(release), ` (${signedPercent(share)})`),
          ),
        ),
      ),
    ...findings.map(({ list }) => list),
    gaps.length > 0 &&
      gaps.length < points.length &&
      hint(
        `No ${unit} for ${gaps.join(", ")}: without listings costs count files, and without includes they are unknown.`,
      ),
    ...scopeChanges(releases.map((one) => one.release)),
    folded(
      "The deepest chain of includes in each release",
      chart("The deepest chain", depths, whole),
    ),
  );
}

/** @param {Release} release */
export function showEvidence({ findings }) {
  /** @param {string} title @param {(one: ReleaseFacts) => string} cell */
  const ofRelease = (title, cell) => ({ title, cell, isNumber: true });
  /** @param {string} title @param {(one: ReleaseFacts) => Child} cell */
  const ifKnown = (title, cell) => (index.releases.some(cell) ? [{ title, cell }] : []);
  fill(
    "releases",
    table(
      "All releases",
      index.releases.toReversed(),
      [
        { title: "Release", cell: (one) => releaseLink(one.release), isName: true },
        ...ifKnown("Date", (one) => one.date),
        ...ifKnown("Commit", (one) => one.commit?.slice(0, 10)),
        ofRelease("Bytes", (one) => bounded(one, bytes)(one.build_bytes)),
        ofRelease("Cost", (one) =>
          bounded(
            one,
            (cost) => whole(cost) + (cost == null ? "" : ` ${one.cost_unit}`),
          )(one.build_cost),
        ),
        ofRelease("Depth", (one) => bounded(one, whole)(one.max_depth)),
        figures("Files", (one) => one.files),
        figures("Coverage", (one) => Math.floor(one.coverage * 1000) / 1000, percent),
        { title: "Exact", cell: (one) => (one.is_exact ? "yes" : "no") },
        { title: "Evidence", cell: (one) => one.evidence.join(", ") },
        { title: "Doxygen", cell: (one) => one.doxygen_version ?? "unknown" },
        figures("Warnings", (one) => one.warnings),
      ],
      { page: 20 },
    ),
  );
  fill(
    "findings",
    table("Findings", findings, [
      { title: "Code", cell: (finding) => finding.code, isName: true },
      { title: "Severity", cell: (finding) => finding.severity },
      figures("Count", (finding) => finding.count),
      prose("For example", (finding) => finding.example),
    ]),
  );
}
