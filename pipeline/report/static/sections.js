// The list of the page's sections, and going to the one that an address names.
import { linkTo } from "./address.js";
import { element, fill } from "./dom.js";

/** A section goes by the id of its first part. */
const sections = new Map(
  [...document.querySelectorAll("section")].map((section) => [
    section.querySelector(":scope > [id]")?.id ?? "",
    section,
  ]),
);

export function listSections() {
  const links = [...sections].map(([at, section]) =>
    element("a", linkTo({ at }), section.querySelector("h2")?.textContent),
  );
  fill("sections", ...links);
}

/** A link from elsewhere also names a section by what it sets. @param {View} view @param {boolean} isFirst */
export function revealSection(view, isFirst) {
  let name = view.at;
  if (!name && isFirst && (view.against || view.step)) name = "change";
  if (!name && isFirst && (view.by || view.inside)) name = "places";
  const title = sections.get(name)?.querySelector("h2");
  if (!title) return;
  title.tabIndex = -1;
  title.focus({ preventScroll: true });
  title.scrollIntoView();
}
