// The top of the page: the figures of the chosen release, and the trend.
import { changeLink, releaseLink, viewOfChange } from "./address.js";
import { chart, scopeChanges } from "./chart.js";
import { factsOf, index } from "./data.js";
import { element, fill, folded, hint, notice, tile } from "./dom.js";
import {
  bounded,
  bytes,
  counted,
  inUnit,
  percent,
  seconds,
  signed,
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
  const known = index.releases.filter((one) => one.ordinal <= facts.ordinal && sizeOf(one, unit));
  const [first, now] = [known[0], sizeOf(facts, unit)];
  if (!now)
    return fill("direction", `The size of ${facts.release} is unknown, and so is its direction.`);
  if (first === facts)
    return fill(
      "direction",
      `Release ${facts.release} is the first with a known size, so there is no direction yet.`,
    );
  const [then, format] = [sizeOf(first, unit) ?? 1, inUnit(unit)];
  if (isPartial && unit === "bytes")
    return fill(
      "direction",
      `Since ${first.release}, the part of a full build that has a weight has gone from`,
      ` ${format(then)} to ${format(now)}.`,
    );
  const moved = (/** @type {number} */ ratio) =>
    ratio === 1
      ? "stayed the same"
      : `${ratio > 1 ? "grown" : "shrunk"} by ${percent(Math.abs(ratio - 1))}`;
  const doubts = [
    [first, facts].some((one) => one.coverage < 1) && "some includes are unknown",
    known.slice(1).some((one) => one.scope_change) && "the scope changed in between",
  ].filter(Boolean);
  fill(
    "direction",
    `Since ${first.release}${first.date ? ` (${first.date})` : ""}, what a full build reads has`,
    ` ${moved(now / then)}, from ${format(then)} to ${format(now)}`,
    first.units !== facts.units &&
      `, and an average unit has ${moved(now / facts.units / (then / first.units))}`,
    doubts.length ? `, though ${doubts.join(", and ")}.` : ".",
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
    const isComparable =
      now != null && then != null && (!isCost || before?.cost_unit === facts.cost_unit);
    const change = isComparable ? now - then : null;
    const hasShare = isCost && !(missingWeights && name.endsWith("bytes"));
    const amount = hasShare && change && then ? signedPercent(change / then) : signed(change);
    const words =
      change == null ? "" : `${change ? `${amount} since` : "same as"} ${before?.release}`;
    const isTelling = !facts.scope_change && facts.coverage === 1 && before?.coverage === 1;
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
  fill("caveat", notice(missingWeights), notice(caveat), notice(facts.scope_change));
}

/** @param {Release} release */
export function showTrend({ facts }) {
  const { releases } = index;
  const rises = index.rises.filter(({ share }) => share > LEAST_MARKED).slice(0, MOST_MARKED);
  const risen = new Set(index.rises.map(({ release }) => release));
  const broken = releases.filter((one) => one.broken_budgets.length).map((one) => one.release);
  const unit = unitOf(facts);
  const marks = new Map(rises.map(({ release, share }) => [release, signedPercent(share)]));
  const points = releases.map((one) => ({
    release: one.release,
    value: sizeOf(one, unit),
    isHollow: !one.is_exact,
    isHot: marks.has(one.release),
    mark: marks.get(one.release),
    isBroken: one.broken_budgets.length > 0,
    view: risen.has(one.release) || one.broken_budgets.length ? viewOfChange(one.release) : null,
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
      broken.length > 0 && " A triangle marks a broken budget or a new cycle.",
      points.some((point) => point.isHollow) && " A hollow point is not exact.",
    ),
    chart(`What a full build reads, in ${unit}`, points, inUnit(unit)),
    rises.length > 0 && element("p", {}, ...listed),
    broken.length > 0 &&
      folded(
        `${counted(broken.length, "release")} with a broken budget or a new cycle`,
        element(
          "p",
          {},
          ...broken.toReversed().flatMap((name, at) => [at > 0 && ", ", changeLink(name)]),
        ),
      ),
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
  fill(
    "releases",
    table(
      "All releases",
      index.releases.toReversed(),
      [
        { title: "Release", cell: (one) => releaseLink(one.release), isName: true },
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
