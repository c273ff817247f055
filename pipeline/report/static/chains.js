// Routes through the graph to one file, and a drawing of its neighbours.
import { fileLink, go, linkTo, viewOfFile } from "./address.js";
import { element, hint, scrolling, shape } from "./dom.js";
import { counted, shortName, whole } from "./format.js";

const MOST_NEIGHBOURS = 8;
const [BOX, GAP, ROW] = [230, 70, 30];
const MOST_STEPS = 200;

/** For each node that reaches the target, its next step on a shortest chain. @param {Release} release @param {number} target */
function stepsTowards(release, target) {
  const onward = new Map([[target, -1]]);
  for (const node of onward.keys()) {
    for (const { includer } of release.into[node])
      if (!onward.has(includer)) onward.set(includer, node);
  }
  return onward;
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
  const onward = stepsTowards(release, target);
  const units = [...onward.keys()].filter(
    (node) => node !== target && release.files[node]?.is_unit,
  );
  if (!units.length)
    return hint(
      release.facts.coverage < 1 ? "No unit is known to reach it." : "No other unit reaches it.",
    );
  const chosen = units.find((node) => release.names[node] === asked) ?? units[units.length - 1];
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
    element("p", {}, element("label", {}, `${counted(units.length, "unit")} can. From `, picker)),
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
  function box(node, x, y) {
    const name = shortName(release.names[node]);
    const kind = node === centre ? "centre" : node >= release.files.length ? "external" : "file";
    return shape(
      "a",
      {
        ...linkTo(viewOfFile(release.names[node])),
        class: kind,
        "aria-label": release.names[node],
      },
      shape("title", {}, release.names[node]),
      shape("rect", { x: x + 1, y: y - 12, width: BOX - 2, height: 24, rx: 5 }),
      shape(
        "text",
        { x: x + BOX / 2, y: y + 4 },
        name.length > 30 ? `${name.slice(0, 20)}…${name.slice(-9)}` : name,
      ),
    );
  }
  const drawn = sides.flatMap((nodes, side) => {
    const shown = nodes.slice(0, MOST_NEIGHBOURS);
    const x = side * 2 * (BOX + GAP);
    const y = (/** @type {number} */ at) =>
      middle + (at + 0.5 - Math.min(nodes.length, rows) / 2) * ROW;
    const arrows = shown.map((_, at) => {
      const [x1, y1, y2] = side ? [2 * BOX + GAP, middle, y(at)] : [BOX, y(at), middle];
      return shape("path", {
        d: `M${x1} ${y1}C${x1 + GAP / 2} ${y1} ${x1 + GAP / 2} ${y2} ${x1 + GAP} ${y2}m-6 -4l6 4l-6 4`,
      });
    });
    const rest =
      nodes.length > shown.length &&
      shape(
        "text",
        { x: x + BOX / 2, y: y(shown.length) + 4 },
        `and ${whole(nodes.length - shown.length)} more`,
      );
    return [...arrows, ...shown.map((node, at) => box(node, x, y(at))), rest];
  });
  const size = {
    width: 3 * BOX + 2 * GAP,
    height: rows * ROW,
    class: "neighbours",
    role: "group",
    "aria-label": "Its neighbours",
  };
  return scrolling(
    "A drawing of its includers and includes",
    shape("svg", size, ...drawn, box(centre, BOX + GAP, middle)),
  );
}
