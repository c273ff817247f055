// The top of the page: the figures of the chosen release, and the trend.
import { releaseLink } from "./address.js";
import { chart, scopeChanges } from "./chart.js";
import { factsOf, index } from "./data.js";
import { element, fill, folded, hint, notice } from "./dom.js";
import { bytes, compact, percent, seconds, signed, signedPercent, whole } from "./format.js";
import { figures, table } from "./table.js";

/** @param {Release} release */
export function showFigures({ facts, caveat }) {
  const before = factsOf.get(facts.previous_release ?? "");
  /**
   * @param {string} label
   * @param {"build_bytes" | "build_seconds" | "build_cost" | "max_depth" | "cycles" | "files"} name
   * @param {(value: Figure) => string} format
   */
  function figure(label, name, format) {
    const [now, then] = [facts[name], before?.[name]];
    const isCost = name.startsWith("build");
    const isComparable =
      now != null && then != null && (!isCost || before?.cost_unit === facts.cost_unit);
    const change = isComparable ? now - then : null;
    const amount = isCost && change && then ? signedPercent(change / then) : signed(change);
    const words =
      change == null ? "" : `${change ? `${amount} since` : "same as"} ${before?.release}`;
    const tone =
      change && name !== "files" && !facts.scope_change && (change > 0 ? "worse" : "better");
    return element(
      "div",
      {},
      element("span", {}, label),
      element("strong", {}, format(now)),
      element("span", { class: tone }, words),
    );
  }
  fill(
    "figures",
    figure("A full build reads", "build_bytes", bytes),
    facts.build_seconds != null && figure("Its units compile in", "build_seconds", seconds),
    figure(`Of the project, in ${facts.cost_unit}`, "build_cost", compact),
    figure("Deepest chain", "max_depth", whole),
    figure("Include cycles", "cycles", whole),
    figure("Files", "files", whole),
  );
  fill("caveat", notice(caveat), notice(facts.scope_change));
}

/** @param {Release} release */
export function showTrend({ facts }) {
  const { releases, measure, rises } = index;
  const unit = measure === "build_bytes" ? "bytes" : facts.cost_unit;
  const marks = new Map(rises.map(({ release, share }) => [release, signedPercent(share)]));
  const isOtherUnit = (/** @type {ReleaseFacts} */ one) =>
    unit !== "bytes" && one.cost_unit !== unit;
  const points = releases.map((one) => ({
    release: one.release,
    value: isOtherUnit(one) ? null : one[measure],
    isHollow: !one.is_exact,
    isHot: marks.has(one.release),
    mark: marks.get(one.release),
  }));
  const gaps = points.filter((point) => point.value == null).map((point) => point.release);
  const depths = releases.map((one) => ({
    release: one.release,
    value: one.max_depth,
    isHollow: !one.is_exact,
  }));
  const listed = rises.flatMap(({ release }, at) => [
    at ? ", " : "Biggest rises: ",
    releaseLink(release),
    ` (${marks.get(release)})`,
  ]);
  fill(
    "trend",
    chart(`What a full build reads, in ${unit}`, points, unit === "bytes" ? bytes : compact),
    rises.length > 0 && element("p", {}, ...listed),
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
  fill(
    "releases",
    table(
      "All releases",
      index.releases.toReversed(),
      [
        { title: "Release", cell: (one) => releaseLink(one.release) },
        figures("Bytes", (one) => one.build_bytes, bytes),
        {
          title: "Cost",
          cell: (one) =>
            one.build_cost == null ? "unknown" : `${whole(one.build_cost)} ${one.cost_unit}`,
          isNumber: true,
        },
        figures("Depth", (one) => one.max_depth),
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
      { title: "Severity", cell: (finding) => finding.severity },
      { title: "Code", cell: (finding) => finding.code },
      figures("Count", (finding) => finding.count),
      {
        title: "For example",
        cell: (finding) => element("span", { class: "prose" }, finding.example),
      },
    ]),
  );
}
