// Where the cost lies: by directory, target, component or owner, one level at a time.
import { linkTo, viewOfFile } from "./address.js";
import { index } from "./data.js";
import { byId, element, fill, fitted, folded, hint } from "./dom.js";
import { bounded, bytes, directoryOf, inUnit } from "./format.js";
import { saveButton } from "./saving.js";
import { figures, table } from "./table.js";
import { changeInWords, labelOf, treemap } from "./treemap.js";

const GROUPINGS = /** @type {const} */ (["target", "component", "owner"]);

/** @param {Place} place @returns {Branch} */
const branchOf = (place) => ({ ...place, children: [] });

/** @param {Branch} parent @param {Branch} child */
function attach(parent, child) {
  child.parent = parent;
  parent.children.push(child);
}

/** A directory that holds only one other gives way to it, which spares a click. @param {Branch} parent */
function skipSingleDirectories(parent) {
  for (let child of parent.children.splice(0)) {
    while (child.children.length === 1 && child.children[0].kind === "directory")
      [child] = child.children;
    attach(parent, child);
    skipSingleDirectories(child);
  }
}

/** Returns each directory by its name. @param {Release} release */
function byDirectory({ places }) {
  const directories = new Map(
    places
      .filter((place) => place.kind === "directory")
      .map((place) => [place.name, branchOf(place)]),
  );
  const units = places.filter((place) => place.kind === "unit").map(branchOf);
  for (const place of [...directories.values(), ...units]) {
    const parent = directories.get(directoryOf(place.name));
    if (parent && parent !== place) attach(parent, place);
  }
  skipSingleDirectories(/** @type {Branch} */ (directories.get(".")));
  return directories;
}

/** Returns each group by its name, and the whole build under "". @param {Release} release @param {Grouping} kind */
function byGroup({ places }, kind) {
  const units = new Map(
    places.filter((place) => place.kind === "unit").map((place) => [place.name, place]),
  );
  const whole = places.find((place) => place.kind === "directory" && place.name === ".");
  const top = branchOf({ .../** @type {Place} */ (whole), name: "" });
  for (const group of places.filter((place) => place.kind === kind).map(branchOf)) {
    for (const path of group.members ?? [])
      attach(group, branchOf(/** @type {Place} */ (units.get(path))));
    attach(top, group);
  }
  return new Map([top, ...top.children].map((place) => [place.name, place]));
}

/** @param {Release} release @param {View} view */
export function showPlaces(release, view) {
  const { facts, place_measure: measure } = release;
  if (!measure)
    return fill("places", hint("Unknown: the documentation says nothing about includes."));
  const groupings = GROUPINGS.filter((kind) => release.places.some((one) => one.kind === kind));
  const grouping = groupings.find((kind) => kind === view.by);
  const by = grouping ?? "directory";
  const all = grouping ? byGroup(release, grouping) : byDirectory(release);
  for (const place of all.values()) place.children.sort((a, b) => (b.size ?? 0) - (a.size ?? 0));
  const root = /** @type {Branch} */ (all.get(grouping ? "" : "."));
  const top = (view.inside && all.get(view.inside)) || firstFork(root);
  const format = inUnit(measure);
  const link = (/** @type {Branch} */ place) =>
    linkTo(place.kind === "unit" ? viewOfFile(place.name) : { inside: place.name });
  const choices = ["directory", ...groupings].map((name) =>
    element(
      "a",
      { ...linkTo({ by: name, inside: "" }), "aria-current": name === by && "true" },
      `By ${name}`,
    ),
  );
  /** @param {Branch} place @returns {Child[]} */
  const trail = (place) => [
    ...(place.parent ? [...trail(place.parent), " / "] : []),
    element(
      place === top ? "strong" : "a",
      place === top ? {} : link(place),
      place.parent ? labelOf(place) : index.project,
    ),
  ];
  const since = top.size_before == null ? "" : `, against ${facts.previous_release}`;
  const caption = `${top === root ? index.project : top.name} in ${facts.release}: ${bounded(facts, format)(top.size)}${since}`;
  /** @type {Column<Branch>[]} */
  const columns = [
    {
      title: "Name",
      cell: (place) => element("a", { ...link(place), class: "path" }, labelOf(place)),
      isName: true,
    },
    figures("Its units read", (place) => place.size, bounded(facts, format)),
    { title: "Change", cell: changeInWords, isNumber: true },
    figures("Units", (place) => place.units),
  ];
  if (by === "directory" && measure === "bytes")
    columns.push(
      figures(
        "A change in it rebuilds",
        (place) => (place.kind === "unit" ? place.size : place.rebuild_bytes),
        bounded(facts, bytes),
      ),
    );
  fill(
    "places",
    element(
      "div",
      { class: "toolbar" },
      element("span", { class: "choices" }, ...choices),
      element("span", { class: "trail" }, ...(top === root ? [] : trail(top))),
      saveButton(`${index.project}-${facts.release}.svg`, () =>
        byId("places").querySelector("svg"),
      ),
    ),
    fitted("treemap", (width) => treemap(top, width, caption, bounded(facts, format), link)),
    folded("As a table", table("What each part costs", top.children, columns)),
  );
}

/** The picture starts where the cost first divides. @param {Branch} place @returns {Branch} */
function firstFork(place) {
  const [first, second] = place.children;
  return first?.children.length && !second?.size ? firstFork(first) : place;
}
