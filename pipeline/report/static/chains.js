// Routes through the graph to one file, and a drawing of its neighbours.
import { fileLink, go } from "./address.js";
import { BOX_WIDTH, fileBox } from "./boxes.js";
import { element, hint, scrolling, shape } from "./dom.js";
import { counted, whole } from "./format.js";

const MOST_NEIGHBOURS = 8;
const [GAP, ROW] = [70, 30];
const MOST_STEPS = 200;

/**
 * For each node that reaches the target, this has its next step on a shortest chain.
 * @param {Release} release @param {number} target @param {number[]} skipped The numbers of edges.
 */
export function stepsTowards(release, target, skipped = []) {
  const closed = new Set(skipped.map((number) => release.edges[number]));
  const onward = new Map([[target, -1]]);
  for (const node of onward.keys()) {
    for (const edge of release.into[node])
      if (!onward.has(edge.includer) && !closed.has(edge)) onward.set(edge.includer, node);
  }
  return onward;
}

/** @param {Release} release @param {number} target */
function withoutAChain({ files, externals, facts }, target) {
  const units = (files[target] ?? externals[target - files.length]).units ?? 0;
  if (units > Number(Boolean(files[target]?.is_unit)))
    return "The documentation shows that units reach it, but not by which includes.";
  if (files[target]?.is_unit)
    return `It is a unit itself, and no other ${facts.coverage < 1 ? "is known to reach" : "reaches"} it.`;
  return facts.coverage < 1 ? "No unit is known to reach it." : "No unit reaches it.";
}

/** @param {Release} release @param {number} start @param {(node: number) => Figure | undefined} next */
export function chainFrom(release, start, next) {
  const nodes = [start];
  for (
    let node = next(start);
    node != null && node >= 0 && nodes.length <= MOST_STEPS;
    node = next(node)
  )
    nodes.push(node);
  const items = nodes
    .slice(0, MOST_STEPS)
    .map((node) => element("li", {}, fileLink(release.names[node])));
  return element(
    "div",
    {},
    element("ol", { class: "chain" }, ...items),
    nodes.length > MOST_STEPS && hint("The rest of the chain is left out."),
  );
}

/** A shortest chain from any unit. @param {Release} release @param {number} target @param {string} asked */
export function chainToFile(release, target, asked) {
  const shared = stepsTowards(release, target);
  // Each unit follows only the includes that its own macros let it take.
  const stepsOf = (/** @type {number} */ unit) =>
    release.untaken[unit] ? stepsTowards(release, target, release.untaken[unit]) : shared;
  const units = [...shared.keys()].filter(
    (node) => node !== target && release.files[node]?.is_unit && stepsOf(node).has(node),
  );
  if (!units.length) return hint(withoutAChain(release, target));
  const chosen = units.find((node) => release.names[node] === asked) ?? units[units.length - 1];
  const onward = stepsOf(chosen);
  const options = units
    .sort((a, b) => a - b)
    .map((node) =>
      element(
        "option",
        { value: release.names[node], selected: node === chosen },
        release.names[node],
      ),
    );
  const choose = (/** @type {Event} */ event) =>
    go({ unit: /** @type {HTMLSelectElement} */ (event.target).value });
  const picker = element("select", { id: "unit", change: choose });
  for (const option of options) picker.append(option);
  return element(
    "div",
    {},
    element(
      "p",
      {},
      element("label", {}, `A chain is known from ${counted(units.length, "unit")}. From `, picker),
    ),
    chainFrom(release, chosen, (node) => onward.get(node)),
  );
}

/** Its includers on the left and its includes on the right, the costliest first. @param {Release} release @param {number} centre */
export function neighbourhood(release, centre) {
  const costliest = (/** @type {Edge[]} */ edges) =>
    edges.toSorted(
      (a, b) => (b.added_bytes ?? b.added_cost ?? 0) - (a.added_bytes ?? a.added_cost ?? 0),
    );
  const sides = [
    costliest(release.into[centre]).map((edge) => edge.includer),
    costliest(release.from[centre]).map((edge) => edge.included),
  ];
  const rows = Math.min(Math.max(...sides.map((side) => side.length)), MOST_NEIGHBOURS + 1);
  if (!rows) return false;
  const middle = (rows * ROW) / 2;
  /** @param {number} node @param {number} x @param {number} y */
  const box = (node, x, y) => fileBox(release, node, x, y, node === centre);
  const drawn = sides.flatMap((nodes, side) => {
    const shown = nodes.slice(0, MOST_NEIGHBOURS);
    const x = side * 2 * (BOX_WIDTH + GAP);
    const y = (/** @type {number} */ at) =>
      middle + (at + 0.5 - Math.min(nodes.length, rows) / 2) * ROW;
    const arrows = shown.map((_, at) => {
      const [x1, y1, y2] = side ? [2 * BOX_WIDTH + GAP, middle, y(at)] : [BOX_WIDTH, y(at), middle];
      return shape("path", {
        d: `M${x1} ${y1}C${x1 + GAP / 2} ${y1} ${x1 + GAP / 2} ${y2} ${x1 + GAP} ${y2}m-6 -4l6 4l-6 4`,
      });
    });
    const rest =
      nodes.length > shown.length &&
      shape(
        "text",
        { x: x + BOX_WIDTH / 2, y: y(shown.length) + 4 },
        `and ${whole(nodes.length - shown.length)} more`,
      );
    return [...arrows, ...shown.map((node, at) => box(node, x, y(at))), rest];
  });
  const size = {
    width: 3 * BOX_WIDTH + 2 * GAP,
    height: rows * ROW,
    class: "neighbours",
    role: "group",
    "aria-label": "Its neighbours",
  };
  return scrolling(
    "A drawing of its includers and includes",
    shape("svg", size, ...drawn, box(centre, BOX_WIDTH + GAP, middle)),
  );
}
