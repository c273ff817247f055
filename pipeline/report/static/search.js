// Finding a file by any path that it has had, however an include spells it.
import { fileLink, go, viewOfFile } from "./address.js";
import { histories, idOfPath } from "./data.js";
import { byId, element, fill, hint } from "./dom.js";
import { nodeOf } from "./file.js";
import { counted } from "./format.js";

const MOST_SHOWN = 12;
const box = /** @type {HTMLInputElement} */ (byId("search"));
const everyName = [
  ...idOfPath.keys(),
  ...new Set(histories.flatMap(({ externals }) => [...externals.keys()])),
];

/** @param {string} text */
const plain = (text) =>
  text
    .toLowerCase()
    .replace(/^\s*#\s*include\s*/, "")
    .replace(/[<>"]/g, "")
    .replaceAll("\\", "/")
    .trim();

/** Whole names come first. If there are any, they are the `best`. @param {Release} release */
function matches(release) {
  const asked = plain(box.value);
  const words = asked.split(/\s+/);
  /** @type {Map<string, {name: string, was: string, isWhole: boolean}>} */
  const found = new Map();
  for (const was of asked ? everyName : []) {
    const lowered = plain(was);
    if (words.every((word) => lowered.includes(word))) {
      const name = release.names[nodeOf(release, was) ?? -1] ?? was;
      const isWhole = `/${lowered}`.endsWith(`/${asked}`);
      const known = found.get(name);
      found.set(name, {
        name,
        was: known?.was === name ? name : was,
        isWhole: isWhole || Boolean(known?.isWhole),
      });
    }
  }
  const all = [...found.values()].sort((a, b) => Number(b.isWhole) - Number(a.isWhole));
  return { all, best: all.some((one) => one.isWhole) ? all.filter((one) => one.isWhole) : all };
}

/** @param {Release} release */
export function connectSearch(release) {
  function list() {
    const { all } = matches(release);
    const items = all
      .slice(0, MOST_SHOWN)
      .map(({ name, was }) =>
        element(
          "li",
          {},
          fileLink(name),
          !release.nodes.has(name) ? " (in another release)" : was !== name && ` (also ${was})`,
        ),
      );
    const count = `${counted(all.length, "result")}${all.length > MOST_SHOWN ? `, of which ${MOST_SHOWN} are shown` : ""}.`;
    fill(
      "results",
      box.value.trim() && hint(count),
      items.length > 0 && element("ul", {}, ...items),
    );
  }
  box.oninput = list;
  box.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const { best } = matches(release);
    if (event.key === "Enter" && best.length === 1) go(viewOfFile(best[0].name));
    else byId("results").querySelector("a")?.focus();
  };
  list();
}
