// The cycles of includes, each drawn with the include that closed it.
import { fileLink, releaseLink } from "./address.js";
import { BOX_HEIGHT, BOX_WIDTH, fileBox } from "./boxes.js";
import { stepsTowards } from "./chains.js";
import { index } from "./data.js";
import { element, fill, folded, hint, shape } from "./dom.js";
import { counted, distinctName, whole } from "./format.js";
import { commitLink, includeTable, named } from "./includes.js";
import { saveButton } from "./saving.js";

const [FIRST_CYCLES, MOST_CYCLES] = [3, 50];
const MOST_DRAWN_WHOLE = 8; // Of a larger cycle, only one loop is drawn.
const LONGEST_LOOP = 30;
const [ROW, MARGIN] = [48, 52];

/** @param {Release} release @param {number} cycle @param {number} [chosen] The file whose page it is on. */
export function cycleView(release, cycle, chosen) {
  const nodes = release.files.flatMap((file, node) => (file.cycle_id === cycle ? [node] : []));
  const inside = nodes
    .flatMap((node) => release.from[node])
    .filter((edge) => release.files[edge.included]?.cycle_id === cycle);
  const ordinal = nodes.reduce(
    (last, node) => Math.max(last, release.files[node].cycle_closed_in ?? 0),
    0,
  );
  const closedIn = index.releases[ordinal - 1]?.release;
  const closing = inside.filter((edge) => {
    const origin = release.origins[edge.origin ?? -1];
    return origin?.is_real && origin.since === closedIn;
  });
  const loop = shortestLoop(release, closing[0] ?? inside[0]);
  const isWhole = nodes.length <= MOST_DRAWN_WHOLE;
  const drawn = isWhole ? [...new Set([...loop, ...nodes])] : loop;
  const words = element(
    "p",
    {},
    closedIn === release.facts.release && element("span", { class: "badge" }, "new"),
    ` A cycle of ${counted(nodes.length, "file")}. `,
    !isWhole && `The shortest loop through one of its includes has ${whole(loop.length)}. `,
    ...howItClosed(release, closedIn, closing),
  );
  const picture = drawn.length <= LONGEST_LOOP && drawing(release, drawn, inside, closing, chosen);
  return element(
    "div",
    {},
    element(
      "div",
      { class: "cycle" },
      picture,
      words,
      picture &&
        saveButton(`${index.project}-${release.facts.release}-cycle-${cycle}.svg`, () => picture),
    ),
    includeTable(`The includes of cycle ${cycle}`, named(release, inside), release.facts.cost_unit),
  );
}

/** It starts at the included file, so that the edge leads back up. @param {Release} release @param {Edge} edge */
function shortestLoop(release, { includer, included }) {
  const onward = stepsTowards(release, includer);
  const loop = [];
  for (let node = included; node >= 0; node = onward.get(node) ?? -1) loop.push(node);
  return loop;
}

/** @param {Release} release @param {string | undefined} closedIn @param {Edge[]} closing @returns {Child[]} */
function howItClosed(release, closedIn, closing) {
  if (!closedIn) return ["No stored release shows which include closed it."];
  const start = ["It closed in ", releaseLink(closedIn)];
  if (!closing.length) return [...start, ", by an include that has gone since."];
  if (closing.length > 1)
    return [
      ...start,
      `, which added ${counted(closing.length, "include")} to it. They are drawn in orange.`,
    ];
  const [edge] = named(release, closing);
  return [
    ...start,
    ", when ",
    fileLink(edge.includer, distinctName(edge.includer, [edge.included])),
    " came to include ",
    fileLink(edge.included, distinctName(edge.included, [edge.includer])),
    ", which is drawn in orange.",
    edge.commit && commitLink(edge),
  ];
}

/**
 * The files stand in a column. An include that skips some runs down on the left, or up on the right.
 * @param {Release} release @param {number[]} nodes @param {Edge[]} edges @param {Edge[]} closing @param {number} [chosen]
 */
function drawing(release, nodes, edges, closing, chosen) {
  const y = (/** @type {number} */ row) => BOX_HEIGHT / 2 + 2 + row * ROW;
  const arrows = edges.map((edge) => {
    const [from, to] = [nodes.indexOf(edge.includer), nodes.indexOf(edge.included)];
    if (from < 0 || to < 0) return false;
    const side = from < to ? -1 : 1;
    const x = MARGIN + (side > 0 ? BOX_WIDTH : 0);
    const bend = x + side * (MARGIN * 0.6 + (MARGIN * 0.7 * Math.abs(from - to)) / nodes.length);
    const [start, end] = [y(from) - side * 5, y(to) + side * 5];
    const d =
      to === from + 1
        ? `M${MARGIN + BOX_WIDTH / 2} ${y(from) + BOX_HEIGHT / 2}V${y(to) - BOX_HEIGHT / 2}m-4 -6l4 6l4 -6`
        : `M${x} ${start}C${bend} ${start} ${bend} ${end} ${x} ${end}m${side * 6} -4l${-side * 6} 4l${side * 6} 4`;
    const words = `${release.names[edge.includer]} includes ${release.names[edge.included]}`;
    return shape(
      "path",
      { d, class: closing.includes(edge) && "closing" },
      shape("title", {}, words),
    );
  });
  const size = { width: BOX_WIDTH + 2 * MARGIN, height: y(nodes.length - 1) + y(0) };
  const boxes = nodes.map((node, row) =>
    fileBox(release, node, MARGIN, y(row), node === chosen, nodes),
  );
  return shape(
    "svg",
    { ...size, class: "loop", role: "group", "aria-label": "A drawing of the cycle" },
    ...arrows,
    ...boxes,
  );
}

/** @param {Release} release */
export function showCycles(release) {
  const { cycles, coverage } = release.facts;
  if (!cycles)
    return fill(
      "cycles",
      hint(coverage < 1 ? "None is known, but the includes of some files are unknown." : "None."),
    );
  const views = Array.from({ length: Math.min(cycles, MOST_CYCLES) }, (_, at) =>
    cycleView(release, at + 1),
  );
  const rest = views.slice(FIRST_CYCLES);
  fill(
    "cycles",
    ...views.slice(0, FIRST_CYCLES),
    rest.length > 0 && folded(counted(rest.length, "more cycle"), ...rest),
    cycles > MOST_CYCLES &&
      hint(
        `Left out: ${counted(cycles - MOST_CYCLES, "cycle")}. The page of each file shows its own.`,
      ),
  );
}
