// Shows the view that the address holds, whenever that changes.
import { currentView, go, viewOfRelease } from "./address.js";
import { showAdvice } from "./advice.js";
import { changeOf } from "./change.js";
import { command } from "./commands.js";
import { showCuts } from "./cuts.js";
import { showCycles } from "./cycles.js";
import { index, loadRelease } from "./data.js";
import { dependencyPage, showComponents } from "./dependencies.js";
import { byId, element, fill, notice } from "./dom.js";
import { filePage } from "./file.js";
import { counted } from "./format.js";
import { showHeaders, showHeat, showHotspots } from "./headers.js";
import { showBytes } from "./heaviest.js";
import { showDirection, showEvidence, showFigures, showTrend } from "./overview.js";
import { showPlaces } from "./places.js";
import { connectSearch } from "./search.js";
import { listSections, revealSection } from "./sections.js";
import { keepingPlace, rememberFocus, returnToPlace } from "./steady.js";

const SECTIONS = [
  showDirection,
  showFigures,
  showAdvice,
  showTrend,
  showBytes,
  showCuts,
  showHotspots,
  showHeat,
  showComponents,
  showCycles,
  showHeaders,
  showEvidence,
  connectSearch,
];
const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));
const pickers = /** @type {HTMLSelectElement[]} */ ([byId("release"), byId("detail-release")]);
const shown = { release: "", against: "", step: "", place: "", page: "" };
let returnFocus = () => {};

async function show() {
  const [view, address] = [currentView(), location.hash];
  delete document.body.dataset.ready;
  const name = index.opened.includes(view.release)
    ? view.release
    : index.opened[index.opened.length - 1];
  const release = await loadRelease(name);
  const isOtherChange =
    name !== shown.release || view.against !== shown.against || view.step !== shown.step;
  const showChange = isOtherChange && (await changeOf(release, view));
  if (address !== location.hash) return; // A later call shows the newer address.
  const place = [name, view.by, view.inside].join("\n");
  const page = pageOf(release, view);
  keepingPlace(() => {
    if (name !== shown.release) for (const section of SECTIONS) section(release);
    if (place !== shown.place) showPlaces(release, view);
    if (showChange) showChange();
    if (page) fill("detail-body", ...page.body);
  });
  for (const picker of pickers) picker.value = name;
  fill(
    "not-here",
    notice(name !== view.release && `This report cannot open ${view.release}, and shows ${name}.`),
  );
  document.title = `${index.project} ${name}: includes`;
  if (page) openDialog(page.title, name === shown.release);
  else dialog.close();
  if (!returnToPlace() && !page) revealSection(view, !shown.release);
  Object.assign(shown, { release: name, against: view.against, step: view.step, place });
  requestAnimationFrame(() => {
    document.body.dataset.ready = "true";
  });
}

/** @param {Release} release @param {View} view */
function pageOf(release, view) {
  if (view.file) return filePage(release, view);
  return view.from && view.to ? dependencyPage(release, view) : null;
}

/** In another release, a new title is the same file under another path. @param {string} title @param {boolean} isSameRelease */
function openDialog(title, isSameRelease) {
  fill("detail-title", title);
  const isOtherPage = !dialog.open || (isSameRelease && title !== shown.page);
  if (!dialog.open) {
    returnFocus = rememberFocus();
    dialog.showModal();
  }
  if (isOtherPage) {
    byId("detail-title").focus();
    dialog.scrollTop = 0;
  }
  shown.page = title;
}

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  returnFocus();
  const { file, from } = currentView();
  if (file || from) go({ file: "", unit: "", from: "", to: "" });
});
for (const picker of pickers) {
  picker.append(
    ...index.opened.toReversed().map((name) => element("option", { value: name }, name)),
  );
  picker.addEventListener("change", () => go(viewOfRelease(picker.value)));
}
const leftOut = index.releases.slice(0, -index.opened.length).map((one) => one.release);
if (leftOut.length)
  fill(
    "left-out",
    element(
      "details",
      {},
      element(
        "summary",
        {},
        `To keep this file small, the oldest ${counted(leftOut.length, "release")} cannot be opened.`,
      ),
      "They are in the trend, where each rise can be opened, and in the table of releases. This makes a report that ends with them.",
      command("report", "--output", "older.html", "--release", leftOut[leftOut.length - 1]),
    ),
  );
listSections();
addEventListener("hashchange", show);
// A link to the address that is shown already changes nothing, and must still lead to its section.
addEventListener("click", ({ target }) => {
  const address = /** @type {Element} */ (target).closest("a")?.getAttribute("href");
  if (address === location.hash) revealSection(currentView(), false);
});
await show();
