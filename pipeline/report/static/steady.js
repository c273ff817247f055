// Keeps the reader's place while parts of the page are made anew: focus, open folds, and scrolling.

const FOCUSABLE = "a, button, select, summary, [tabindex]";

/** @param {Element} one */
const nameOf = (one) => `${one.tagName} ${one.getAttribute("aria-label") ?? one.textContent}`;

/** Returns a function that gives the focus to what stands for the element that has it now. */
export function rememberFocus() {
  const active = document.activeElement;
  const part = /** @type {Known<HTMLElement>} */ (active?.closest("[id]") ?? null);
  if (!active || !part) return () => {};
  const alike = (/** @type {Element} */ within) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(FOCUSABLE)]).filter(
      (one) => nameOf(one) === nameOf(active),
    );
  const position = alike(part).indexOf(/** @type {HTMLElement} */ (active));
  return () => {
    const now = document.getElementById(part.id);
    if (!now || document.activeElement === active) return;
    const twin = alike(now)[position];
    twin?.focus({ preventScroll: true });
    if (document.activeElement === twin) return;
    if (!now.matches(FOCUSABLE) && now.tagName !== "INPUT") now.tabIndex = -1;
    now.focus({ preventScroll: true });
  };
}

/** Each fold goes by its part of the page, and by its title without the numbers. */
const folds = () =>
  [...document.querySelectorAll("details")].map((fold) => {
    const title = fold.firstElementChild?.textContent?.replace(/[\d,]+/g, "");
    const item = fold.closest("li")?.value ?? "";
    return /** @type {const} */ ([`${fold.closest("[id]")?.id} ${item} ${title}`, fold]);
  });

/** @param {() => void} redraw */
export function keepingPlace(redraw) {
  const restoreFocus = rememberFocus();
  const open = new Set(folds().flatMap(([name, fold]) => (fold.open ? [name] : [])));
  const isInView = (/** @type {Element} */ part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return bottom > 100 && top < innerHeight;
  };
  const parts = [...document.querySelectorAll("section > [id]")].filter(isInView);
  const anchor =
    parts.find((part) => part.contains(document.activeElement)) ?? (scrollY > 0 ? parts[0] : null);
  const before = anchor?.getBoundingClientRect().top ?? 0;
  redraw();
  for (const [name, fold] of folds()) if (open.has(name)) fold.open = true;
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - before);
  restoreFocus();
}

/** @type {Map<unknown, number>} */
const scrolledTo = new Map();
let shownEntry = 0;

addEventListener("scroll", () => {
  if (history.state === shownEntry) scrolledTo.set(shownEntry, scrollY);
});

/**
 * Back and Forward return to where the reader was. The browser cannot do that, since the page is
 * made anew after it has scrolled. Returns whether this entry of the history was shown before.
 */
export function returnToPlace() {
  const place = scrolledTo.get(history.state);
  if (place == null) history.replaceState(performance.timeOrigin + performance.now(), "");
  else scrollTo(0, place);
  shownEntry = history.state;
  scrolledTo.set(shownEntry, scrollY);
  return place != null;
}
