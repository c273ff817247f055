// A figure over releases, as SVG. Its colours come from the style sheet, and so follow the theme.
import { currentView, linkTo, viewOfRelease } from "./address.js";
import { axisOf, LETTER } from "./axis.js";
import { factsOf, index } from "./data.js";
import { element, fitted, hint, shape } from "./dom.js";
import { FINDING_KINDS } from "./findings.js";
import { bounded } from "./format.js";

const HEIGHT = 230;
const [RIGHT, BOTTOM, MARK_ROW] = [18, 30, 14];

/** @param {string} label @param {Point[]} points @param {(value: Figure) => string} format */
export function chart(label, points, format) {
  if (points.every((point) => point.value == null))
    return hint(`${label}: unknown in every release.`);
  return fitted("chart", (width) => draw(label, points, format, width));
}

/** @param {string} label @param {Point[]} points @param {(value: Figure) => string} format @param {number} width */
function draw(label, points, format, width) {
  const ticks = ticksUpTo(Math.max(1, ...points.map((point) => point.value ?? 0)));
  const axis = 12 + LETTER * Math.max(...ticks.map((tick) => format(tick).length));
  const releases = points.map((point) => point.release);
  const { places, labels } = axisOf(releases, axis, width - RIGHT);
  const x = (/** @type {number} */ at) => places[at];
  // The column of a release reaches halfway to each of its neighbours.
  const borders = [axis, ...places.slice(1).map((at, n) => (at + places[n]) / 2), width - RIGHT];
  const isCrowded = (width - axis - RIGHT) / points.length < 8;
  const marks = placedMarks(points, x, width);
  const top = 12 + Math.max(0, ...[...marks.values()].map((mark) => mark.y));
  const y = (/** @type {number} */ value) =>
    HEIGHT - BOTTOM - (value / ticks[ticks.length - 1]) * (HEIGHT - top - BOTTOM);
  // The line leads from each release's predecessor, so a maintenance release is a side branch.
  const positions = new Map(releases.map((release, at) => [release, at]));
  const path = points.map(({ release, value }, at) => {
    const from = positions.get(factsOf.get(release)?.previous_release ?? "") ?? -1;
    const before = points[from]?.value;
    return value == null || before == null ? "" : `M${x(from)} ${y(before)}L${x(at)} ${y(value)}`;
  });
  const chosen = currentView().release;

  /** @param {Point} point @param {number} at */
  function column({ release, value, isHollow, isHot, mark, findings = [], view }, at) {
    const scopeChange = factsOf.get(release)?.scope_change;
    const amount = bounded(/** @type {ReleaseFacts} */ (factsOf.get(release)), format)(value);
    const words = [
      `${release}: ${amount}`,
      scopeChange && `Scope change: ${scopeChange}`,
      ...findings.map((kind) => `It has ${FINDING_KINDS[kind].noun}`),
    ];
    const left = borders[at];
    const target = view ?? (index.opened.includes(release) && viewOfRelease(release));
    return shape(
      target ? "a" : "g",
      target ? { ...linkTo(target), tabindex: -1 } : {},
      shape("title", {}, words.filter(Boolean).join(". ")),
      shape("rect", {
        x: left,
        width: borders[at + 1] - left,
        y: 0,
        height: HEIGHT,
        class: release === chosen ? "chosen" : "column",
      }),
      scopeChange &&
        shape("line", { x1: left, x2: left, y1: top, y2: HEIGHT - BOTTOM, class: "scope" }),
      value != null &&
        mark &&
        shape("line", { x1: x(at), x2: x(at), y1: top - 8, y2: y(value), class: "leader" }),
      value != null &&
        shape("circle", {
          cx: x(at),
          cy: y(value),
          r: isCrowded ? 2 : 4,
          class: `${isHollow ? "hollow" : ""} ${isHot ? "hot" : ""}`,
        }),
      mark && shape("text", { ...marks.get(at), class: "mark" }, mark),
      ...findings.map((kind, row) => {
        const d = `M${x(at)} ${HEIGHT - BOTTOM - 10 - 12 * row}${FINDING_KINDS[kind].path}`;
        return shape("path", { d, class: kind === "cycle" ? "new-cycle" : kind });
      }),
    );
  }

  return shape(
    "svg",
    { width, height: HEIGHT, role: "group", "aria-label": label },
    ...ticks.flatMap((tick) => [
      shape("line", { x1: axis, x2: width - RIGHT, y1: y(tick), y2: y(tick), class: "grid" }),
      shape("text", { x: axis - 8, y: y(tick) + 4, class: "tick" }, format(tick)),
    ]),
    shape("path", { d: path.join(""), class: "trend" }),
    ...labels.map(({ x: middle, text }) => {
      const inside = Math.min(middle, width - (text.length * LETTER) / 2);
      return shape("text", { x: inside, y: HEIGHT - 10, class: "label" }, text);
    }),
    ...points.map(column),
  );
}

/**
 * Marks stand above the plot, so that they cover no point. One that meets another goes a row down.
 * @param {Point[]} points @param {(at: number) => number} x @param {number} width
 */
function placedMarks(points, x, width) {
  /** @type {Map<number, {x: number, y: number}>} */
  const placed = new Map();
  /** @type {number[]} */
  const endsOfRows = [];
  for (const [at, { mark }] of points.entries()) {
    if (!mark) continue;
    const half = (mark.length * LETTER) / 2 + 4;
    const middle = Math.min(x(at), width - half);
    const row = [...endsOfRows, 0].findIndex((end) => end <= middle - half);
    endsOfRows[row] = middle + half;
    placed.set(at, { x: middle, y: (row + 1) * MARK_ROW });
  }
  return placed;
}

/** Whole, round numbers from 0. @param {number} highest */
function ticksUpTo(highest) {
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(highest / 4)));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * 4 >= highest) ?? 10);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, at) => at * step);
}

/** Why a history jumps, for the dotted lines of its chart. @param {string[]} releases */
export function scopeChanges(releases) {
  return releases.map((release) => {
    const reason = factsOf.get(release)?.scope_change;
    return (
      reason && hint(element("strong", {}, `Scope change in ${release} (dotted line). `), reason)
    );
  });
}
